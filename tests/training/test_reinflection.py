"""Training reinflection."""

import random

import pytest
import torch

import concorde
from concorde.pipeline.reinflection.inputs import Query, ReinflectionSettings
from concorde.pipeline.reinflection.reinflector import Reinflector, Symbols
from concorde.training.recipe import Recipe

ENDINGS = {"N;SG": "", "N;PL": "en", "N;DIM": "chen"}


def write_paradigms(path, count, seed):
    chance = random.Random(seed)
    stems = ["".join(chance.choices("abdiklmost", k=chance.randint(3, 6))) for _ in range(count)]
    path.write_text("".join(f"{stem}\t{stem}{ending}\t{tag}\n" for stem in stems for tag, ending in ENDINGS.items()))
    return path


def test_it_learns_from_paradigms_in_any_language_and_resumes(tmp_path):
    (recipe := tmp_path / "recipe.toml").write_text(
        "[schedule]\nepochs = 6\nbatch_tokens = 150\nlearning_rate = 0.01\nwarm_up_steps = 10\n"
        "[network]\nwidth = 32\nlayers = 1\n"
    )
    train, test = write_paradigms(tmp_path / "train", 120, 1), write_paradigms(tmp_path / "test", 20, 2)
    model = concorde.train("reinflection", [train], tmp_path / "model", lang="xx", recipe=recipe)
    concorde.train("reinflection", [train], model, recipe=recipe)
    figures = concorde.evaluate("reinflection", test, model=model)
    assert figures["accuracy"] > 90 > figures["baselines"]["copy"]
    assert Reinflector.load(model).paradigm([("N;PL", "tomaten")]) == {
        tag: f"tomat{end}" for tag, end in ENDINGS.items()
    }


def test_the_papers_schedule_stops_when_it_no_longer_improves(tmp_path):
    assert Recipe.read("paper", "med").schedule.optimizer == "adadelta"
    (recipe := tmp_path / "recipe.toml").write_text(
        '[schedule]\noptimizer = "adadelta"\nlearning_rate = 0\nweight_decay = 0\npatience = 2\nbatch_size = 20\n'
        "[network]\nwidth = 8\nembedding = 8\nidentity = true\n"
    )
    concorde.train(
        "reinflection", [write_paradigms(tmp_path / "train", 10, 1)], tmp_path / "m", arch="med", recipe=recipe
    )
    assert len((tmp_path / "m/curves/reinflection.csv").read_text().splitlines()) in (4, 5, 6)


@pytest.mark.parametrize(
    ("arch", "encoders"), [("copy", "shared"), ("med", "shared"), ("med", "separate"), ("med", "concatenated")]
)
@torch.inference_mode()
def test_search_scores_a_form_as_one_pass_does_and_attention_spans_all_sources(arch, encoders):
    torch.manual_seed(0)
    model = Reinflector(ReinflectionSettings(arch, 16, encoders=encoders), Symbols(list("abcd"), ["A", "B"], {}), "xx")
    network, query = model.network.eval(), Query("A", [("B", "abca"), ("A;B", "db")])
    memory = network([model.code(query), model.code(Query("B", [("A", "c"), ("A", "abababab")]))])
    (ids, total), *_ = (text for text in network.decoder.spell(memory, 8, 30)[0] if len(text[0]) < 30)
    scores, _ = network.decoder.follow(network([model.code(query)]), [ids])
    assert scores.item() == pytest.approx(total, abs=1e-3)
    attended = model.attention(query)
    assert len(attended.weights) == len(attended.form) + 1
    assert all(len(row) == sum(map(len, attended.inputs)) and sum(row) == pytest.approx(1) for row in attended.weights)
