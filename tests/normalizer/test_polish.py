"""Polish lemmas and paradigms."""

import pytest

from concorde import get_normalizer

pytest.importorskip("morfeusz2")


@pytest.fixture(scope="module")
def polish():
    return get_normalizer("pl")


@pytest.mark.parametrize(
    ("text", "lemmas"),
    [
        ("zgubiłam klucze", "zgubić klucz"),
        ("zrobiłbym to, żebyś wiedziała", "zrobić to , żeby wiedzieć"),
        ("o tej bandzie", "o ten banda"),
        ("nie ma go w moim domu", "nie mieć on w mój dom"),
        ("Daj jej najlepszą książkę", "dać ona najlepszy książka"),
        ("Byłem z Anną w Krakowie", "być z Anna w Kraków"),
        ("mam 7 lat", "mieć 7 rok"),
        ("flagi biało-czerwonej", "flaga biało-czerwony"),
        ("ok, np. www.example.org", "ok , np . www.example.org"),
    ],
)
def test_lemmas_and_back(polish, text, lemmas):
    found = polish.normalize(text)
    assert " ".join(found) == lemmas
    for token, lemma in zip(polish.tokenize(text), found, strict=True):
        assert token.lower() in [form.text.lower() for form in polish.paradigm(lemma).forms]


@pytest.mark.parametrize(
    ("lemma", "form", "other"),
    [
        ("ona", "niej", "jego"),
        ("lepszy", "lepszej", "dobry"),
        ("zrobiony", "zrobiona", "zrobił"),
        ("mój", "mojej", "twój"),
    ],
)
def test_a_paradigm_keeps_its_meaning(polish, lemma, form, other):
    forms = [one.text for one in polish.paradigm(lemma).forms]
    assert form in forms
    assert other not in forms


@pytest.mark.parametrize(
    ("lemma", "form"), [("wajbkoder", "wajbkoderem"), ("skrolować", "skrolujesz"), ("krindżowy", "krindżowej")]
)
def test_a_new_word_inflects_by_its_ending(polish, lemma, form):
    assert form in [one.text for one in polish.guess_paradigm(lemma).forms]


@pytest.mark.parametrize(
    ("number", "kind"), [(1, "one"), (2, "few"), (5, "many"), (12, "many"), (21, "many"), (104, "few")]
)
def test_count_classes(polish, number, kind):
    assert kind in polish.paradigm(str(number)).traits
