import json
import shutil

import pytest
import torch

from concorde import Chatbot, ConcordeError, Inflector
from concorde.pipeline.folder import FORMAT, SHIPPED, ModelFolder
from concorde.pipeline.weights import pack_weights, unpack_weights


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
    "name", ["model.json", "generator/weights.safetensors", "generator/pieces.model", "exemplars/exchanges.json.gz"]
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


def test_quantised_weights_are_small_and_close():
    weight = torch.randn(64, 256, generator=torch.Generator().manual_seed(0)) * torch.logspace(-4, 2, 64)[:, None]
    packed = pack_weights({"weight": weight})
    assert len(packed) < weight.numel() * 1.1
    assert ((unpack_weights(packed)["weight"] - weight).abs() <= weight.abs().amax(1, keepdim=True) / 250).all()
