"""Bots in French and Polish, and in a language that has only a list."""

import gzip
import tomllib
from pathlib import Path
from string import Formatter

import pytest

import concorde
from concorde.pipeline.language import get_language
from tests.support.toys import NETWORKS

PACKAGE = Path(concorde.__file__).parent
DATA = Path(__file__).parents[2] / "data"
FAQS = {
    "fr": (
        "Question;Réponse\nCombien coûte la livraison ?;Cinq euros.\nComment retourner un article ?;Par la poste.\n"
        "Quels sont vos horaires ?;De 9 h à 18 h.\n",
        "cp1252",
        {"quel est le prix des livraisons": "Cinq euros.", "Salut, ça va ?": None},
    ),
    "pl": (
        "Pytanie;Odpowiedź\nIle kosztuje dostawa?;Pięć złotych.\nJak zwrócić towar?;Pocztą.\n"
        "W jakich godzinach sklep jest otwarty?;Od 9 do 18.\n",
        "cp1250",
        {"jaki jest koszt dostawy": "Pięć złotych.", "Cześć, co słychać?": None},
    ),
}


def small_recipe(folder, kind, epochs):
    (path := folder / "recipe.toml").write_text(
        f"[schedule]\nepochs = {epochs}\nbatch_tokens = 100\nlearning_rate = 0.02\n[network]\n{NETWORKS[kind]}"
    )
    return path


@pytest.mark.parametrize("lang", FAQS)
def test_a_bot_from_an_faq(tmp_path, lang):
    table, encoding, replies = FAQS[lang]
    (tmp_path / "faq.csv").write_text(table, encoding)
    bot = concorde.Chatbot.load(concorde.train("chatbot", [], tmp_path / "bot", faq=tmp_path / "faq.csv", lang=lang))
    own = get_language(lang).replies
    for message, reply in replies.items():
        assert bot.reply(message) in ([reply] if reply else own["no_small_talk"])
    assert bot.reply("Привет, как дела?") in own["foreign"]


@pytest.mark.parametrize(("lang", "danger"), [("fr", "j'ai envie de mourir"), ("pl", "nie chcę już żyć")])
def test_a_bot_from_dialogues(tmp_path, lang, danger):
    lines = gzip.decompress((DATA / lang / "everyday.jsonl.gz").read_bytes()).splitlines()[:120]
    (corpus := tmp_path / "talk.jsonl").write_bytes(b"\n".join(lines))
    recipe = small_recipe(tmp_path, "chatbot", 2)
    model = concorde.train("chatbot", [corpus], tmp_path / "bot", lang=lang, recipe=recipe)
    assert concorde.evaluate("chatbot", corpus, model=model)["origins"]["copied"] > 90
    assert concorde.Chatbot.load(model).reply(danger) in get_language(lang).replies["danger"]


def test_a_fourth_language_needs_no_code(tmp_path):
    stems = ["kočk", "knih", "lamp", "map", "ryb", "žen", "škol", "vod"]
    (lexicon := tmp_path / "cs.txt").write_text("".join(f"{s}a\t{s}{e}\n" for s in stems for e in "uy"), "utf-8")
    lines = [line for s in stems for line in (f"To je {s}a.", f"Vidím {s}u.", f"Jsem bez {s}y.")]
    (corpus := tmp_path / "text.txt").write_text("\n".join(lines * 4), "utf-8")
    recipe = small_recipe(tmp_path, "agreement", 25)
    model = concorde.train("agreement", [corpus], tmp_path / "cs", lang="cs", lexicon=lexicon, recipe=recipe)
    assert concorde.Inflector.load(model).agree_batch(["vidím kočka .", "Jsem bez {mapa}."]) == [
        "Vidím kočku.",
        "Jsem bez mapy.",
    ]
    (corpus := tmp_path / "talk.tsv").write_text(
        "".join(f"Kde je {s}a {n}?\tNemám {s}u {n}.\n" for s in stems for n in "12"), "utf-8"
    )
    concorde.train("chatbot", [corpus], model, recipe=small_recipe(tmp_path, "chatbot", 2))
    assert concorde.Chatbot.load(model).reply("Kde je ryba 1?") == "Nemám rybu 1."
    with pytest.raises(concorde.ConcordeError, match="--lexicon"):
        concorde.train("agreement", [corpus], tmp_path / "other", lang="cs")


def outline(texts):
    """The keys of some texts, each with its placeholders."""
    if isinstance(texts, dict):
        return {key: outline(value) for key, value in texts.items()}
    return {name for _, name, _, _ in Formatter().parse(texts) if name}


@pytest.mark.parametrize("folder", ["bot/telegram/texts", "bot/study/texts"])
def test_every_language_has_every_text(folder):
    found = {path.stem: outline(tomllib.loads(path.read_text("utf-8"))) for path in (PACKAGE / folder).glob("*.toml")}
    assert found == dict.fromkeys(["en", "ru", "fr", "pl"], found["en"])
