import gzip
import json
import shutil

import pytest
import torch

from concorde import Chatbot, ConcordeError, Inflector
from concorde.pipeline.folder import FORMAT, SHIPPED, ModelFolder
from concorde.pipeline.weights import COARSE, FINE, pack_weights, unpack_weights


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(SHIPPED / "ru", tmp_path / "model")


def edit_manifest(model, change):
    manifest = json.loads((model / "model.json").read_text())
    change(manifest)
    (model / "model.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest: manifest.update(format=FORMAT + 1), "upgrade concorde-chat"),
        (lambda manifest: manifest.update(language="xx"), "'xx' is not built in"),
        (lambda manifest: manifest.pop("parts"), "not a valid manifest"),
        (lambda manifest: manifest["parts"].pop("agreement"), "no agreement part"),
        (lambda manifest: manifest["parts"]["agreement"]["settings"].update(width=64), "don't fit the weights"),
        (lambda manifest: manifest["parts"]["agreement"]["settings"].update(width="wide"), "must be of type int"),
    ],
)
def test_a_bad_manifest_is_named(model, change, cause):
    edit_manifest(model, change)
    with pytest.raises(ConcordeError, match=cause):
        Inflector.load(model)


@pytest.mark.parametrize(
    "name", ["model.json", "generator/weights.safetensors.gz", "generator/pieces.model", "exemplars/exchanges.json.gz"]
)
@pytest.mark.parametrize("damage", ["cut", "lost"])
def test_a_damaged_file_is_named(model, name, damage):
    path = model / name
    path.write_bytes(path.read_bytes()[:-9]) if damage == "cut" else path.unlink()
    with pytest.raises(ConcordeError, match=path.name):
        Chatbot.load(model)


def test_the_version_follows_the_content_and_not_the_place(model):
    assert ModelFolder.open(model).version == ModelFolder.open().version
    edit_manifest(model, lambda manifest: manifest["parts"]["ranking"]["settings"].update(threshold=0.9))
    assert ModelFolder.open(model).version != ModelFolder.open().version


def test_training_never_writes_into_a_folder_of_other_things(tmp_path):
    (tmp_path / "thesis.txt").touch()
    with pytest.raises(ConcordeError, match="not a model"):
        ModelFolder.create(tmp_path, "ru")


@pytest.mark.parametrize(("steps", "size"), [(FINE, 1.0), (COARSE, 0.7)])
def test_quantised_weights_are_small_and_close(steps, size):
    weight = torch.randn(64, 256, generator=torch.Generator().manual_seed(0)) * torch.logspace(-4, 2, 64)[:, None]
    packed = pack_weights({"weight": weight}, steps)
    assert len(packed) < weight.numel() * size
    errors = (unpack_weights(packed)["weight"] - weight).abs()
    assert (errors <= weight.abs().amax(1, keepdim=True) / (1.96 * steps)).all()


def test_a_folder_of_format_1_opens_and_loses_no_part_when_one_is_saved_again(model, chatbot):
    folder = ModelFolder.open(model)
    for part, entry in list(folder.parts.items()):
        files = {name: folder.read(part, name) for name in entry["files"]}
        if packed := files.pop("weights.safetensors.gz", None):
            folder.write(part, entry["settings"], files | {"weights.safetensors": gzip.decompress(packed)})
    edit_manifest(model, lambda manifest: manifest.update(format=1))
    messages = ["Привет!", "Хочу завести попугая"]
    old = Chatbot.load(model)
    assert old.answer(messages) == chatbot.answer(messages)
    old.inflector.model.save(old.folder)
    assert not (model / "agreement/weights.safetensors").exists()
    assert Chatbot.load(model).answer(messages) == chatbot.answer(messages)
