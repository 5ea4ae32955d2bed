"""The shipped French and Polish models."""

from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from concorde import ConcordeError, Inflector, Style
from concorde.training.evaluation import accuracy
from tests.support.commands import refusal


@cache
def inflector(lang):
    return Inflector.load(lang=lang, device="cpu")


@pytest.mark.parametrize(
    ("lang", "lemmas", "right"),
    [
        # From the Concorde paper's tables.
        ("fr", "un château", "un château"),
        ("fr", "deux château", "deux châteaux"),
        ("fr", "un personne", "une personne"),
        ("fr", "un témoin", "un témoin"),
        ("pl", "jeden ołówek", "jeden ołówek"),
        ("pl", "dwa ołówek", "dwa ołówki"),
        ("pl", "jeden kawa", "jedna kawa|jedną kawę"),
        ("pl", "jeden człowiek", "jeden człowiek"),
        ("pl", "jeden mleko", "jedno mleko"),
        # Elision, contraction, clitics and government.
        ("fr", "je ne avoir pas de argent", "je n'ai pas d'argent|je n'avais pas d'argent"),
        ("fr", "il aller à le cinéma", "il va au cinéma|il allait au cinéma"),
        ("fr", "où être tu ?", "où es-tu ?|où étais-tu ?"),
        ("pl", "herbata bez cukier", "herbata bez cukru|herbatę bez cukru"),
    ],
)
def test_lemmas_agree(lang, lemmas, right):
    assert inflector(lang).agree(lemmas).lower() in right.split("|")


@pytest.mark.parametrize(
    ("lang", "template", "text"),
    [
        ("fr", "Vous avez 5 {nouveau} {message}", "Vous avez 5 nouveaux messages"),
        ("fr", "Vous avez 1 {nouveau}  {alerte}!", "Vous avez 1 nouvelle  alerte!"),
        ("fr", "Voici {le} {adresse} de l’hôtel", "Voici l'adresse de l’hôtel"),
        ("fr", "Bienvenue à {le} {musée}", "Bienvenue au musée"),
        ("pl", "Masz 5 {nowy} {wiadomość}", "Masz 5 nowych wiadomości"),
        ("pl", "Masz 22 {nowy} {plik}", "Masz 22 nowe pliki"),
        ("pl", "Rozmowa z 3 {nowy} {klient}", "Rozmowa z 3 nowymi klientami"),
        ("pl", "List od {Anna} z {Kraków}", "List od Anny z Krakowa"),
    ],
)
def test_templates(lang, template, text):
    assert inflector(lang).agree(template) == text


@pytest.mark.parametrize(
    ("lang", "question", "lemmas", "text"),
    [
        ("pl", "Czym kroisz chleb?", "ostry nóż", "Ostrym nożem"),
        ("pl", "Co wczoraj robiłaś?", "czytać książka", "Czytałam książkę"),
        ("fr", "Que faisais-tu hier ?", "je dormir", "Je dormais"),
        ("fr", "Que fais-tu ?", "je dormir", "Je dors"),
    ],
)
def test_the_question_decides(lang, question, lemmas, text):
    assert inflector(lang).agree(lemmas, question) == text


@settings(max_examples=40)
@given(st.integers(2, 1000), st.sampled_from(["plik", "książka", "okno"]))
def test_polish_counts(number, noun):
    few, many = {"plik": ("pliki", "plików"), "książka": ("książki", "książek"), "okno": ("okna", "okien")}[noun]
    is_few = str(number)[-1] in "234" and str(number)[-2:-1] != "1"
    assert inflector("pl").agree(f"Widzę {number} {{{noun}}}") == f"Widzę {number} {few if is_few else many}"


def test_a_contraction_counts_as_one_word():
    tokens = inflector("fr").normalizer.tokenize("Au parc")
    assert accuracy([["à", "la", "parc"]], [tokens])["word"] == 50


def test_style_is_refused_outside_russian():
    with pytest.raises(ConcordeError, match="only in Russian"):
        inflector("pl").agree("być", style=Style(tense="past"))


def test_chat_says_how_to_train_a_language_that_has_no_chatbot():
    assert "concorde train chatbot DIALOGUES --lang fr" in refusal("chat", "--lang", "fr", stdin="Salut")
