"""The agreement networks of the Concorde paper."""

import pytest
import torch

import concorde
from concorde.pipeline.agreement.architectures import ARCHITECTURES
from concorde.pipeline.agreement.paper_networks import SpellerSettings
from concorde.pipeline.agreement.speller import SEPARATOR, Speller
from concorde.pipeline.speller.alphabet import Alphabet
from concorde.training.recipe import Recipe
from tests.support.toys import write_toy

LETTERS = [SEPARATOR, *" абвгдеёжзийклмнопрстуфхцчшщъыьэюя.,?", "на", "ка"]


def untrained(arch, normalizer):
    torch.manual_seed(0)
    model = Speller(SpellerSettings(arch, width=16, layers=2), Alphabet(LETTERS), normalizer)
    model.network.eval()
    return model


@pytest.mark.parametrize(("arch", "epochs"), [("concorde", 30), ("char", 60)])
def test_it_learns_a_toy_grammar(tmp_path, arch, epochs):
    corpus, recipe = write_toy(tmp_path, "agreement")
    schedule = f"epochs = {epochs}\nbatch_size = 16\nlearning_rate = 0.015\nwarm_up_steps = 10"
    recipe.write_text(f"[schedule]\n{schedule}\n[network]\nwidth = 48\n")
    model = concorde.train("agreement", [corpus], tmp_path / "model", arch=arch, recipe=recipe, dev=corpus)
    assert concorde.evaluate("agreement", corpus, model=model)["word"] > 90
    assert concorde.Inflector.load(model).agree("Я вижу {кошка}. 👍") == "Я вижу кошку. 👍"
    with pytest.raises(concorde.ConcordeError, match=f"holds a {arch} model"):
        concorde.train("agreement", [corpus], model, arch="bigram")


@pytest.mark.parametrize("arch", ARCHITECTURES[1:])
@torch.inference_mode()
def test_a_line_scores_the_same_in_any_batch_and_only_some_read_the_question(arch, normalizer):
    model = untrained(arch, normalizer)
    lines = [text.split() for text in ("на кошка", "я видеть большой книга , а ты ?", "да")]
    slots, questions = [list(map(model.vocabulary.free, line)) for line in lines], [["где", "?"], [], ["ну"]]
    together, _ = model.likelihood(slots, questions, lines)
    alone = [model.likelihood([s], [q], [w])[0].item() for s, q, w in zip(slots, questions, lines, strict=True)]
    assert together.tolist() == pytest.approx(alone, abs=1e-3)
    assert (model.likelihood(slots[:1], [[]], lines[:1])[0].item() == alone[0]) == (arch == "concorde")
    assert [len(words) for words, _ in model.fill(slots, ["где?", "", ""])] == list(map(len, lines))


@pytest.mark.parametrize(
    ("arch", "millions"), [("concorde", 32), ("q-concorde", 35), ("char", 26), ("hierarchical", 36)]
)
def test_the_papers_recipe_has_its_size_and_schedule(arch, millions, normalizer):
    recipe = Recipe.read("paper", arch)
    with torch.device("meta"):
        model = Speller(SpellerSettings(arch, **recipe.network), Alphabet(LETTERS), normalizer)
    assert sum(map(torch.numel, model.network.parameters())) / 1e6 == pytest.approx(millions, rel=0.1)
    assert [recipe.schedule.rate(step, step / 300_000) for step in (1, 49_999, 50_000, 299_999)] == [
        2e-4,
        2e-4,
        1e-4,
        2e-4 / 32,
    ]


def test_a_recipe_for_other_networks_is_refused():
    with pytest.raises(concorde.ConcordeError, match="give --arch one of: concorde"):
        Recipe.read("paper", "lexicon")
