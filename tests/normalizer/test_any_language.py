"""What holds for every normalizer, and the one that is made from a list."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from concorde import ConcordeError, get_normalizer
from concorde.normalizer.listed import pack_list

PIECES = st.sampled_from([*"'’-‿ ,?Aaąéßİ7", "l'", "qu'", "au", "des", "-t-il", "żeby", "nie", "on", "er", "👍"])
PAIRS = ["kočka\tkočku", "kočka\tkočky", "Praha\tPraze", "být\tje", "je\tjej"]


@pytest.mark.parametrize("lang", ["fr", "pl"])
@given(text=st.one_of(st.text(max_size=30), st.lists(PIECES, max_size=12).map("".join)))
def test_any_text_has_a_lemma_for_each_token(lang, text):
    normalizer = get_normalizer(lang)
    lemmas = normalizer.lemmatize(tokens := normalizer.tokenize(text))
    assert len(lemmas) == len(tokens)
    for lemma in lemmas:
        assert lemma.split() == [lemma]
        assert all(form.text and form.tags for form in normalizer.paradigm(lemma).forms)
    assert bool(normalizer.detokenize(lemmas)) == bool(tokens)


@pytest.mark.parametrize(("lang", "own"), [("ru", "pymorphy3"), ("fr", "simplemma"), ("pl", "morfeusz2")])
def test_only_the_language_in_use_is_loaded(lang, own):
    code = f"import concorde, sys; concorde.Inflector.load(lang={lang!r}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"pymorphy3", "simplemma", "morfeusz2"}.intersection(loaded) == {own}


def test_a_list_is_a_lexicon():
    czech = get_normalizer("cs", pack_list(PAIRS, "list"))
    assert czech.normalize("Kočku je v Praze vidět.") == ["kočka", "je", "v", "Praha", "vidět", "."]
    assert [form.text for form in czech.paradigm("Kočka").forms] == ["Kočka", "Kočku", "Kočky"]


@pytest.mark.parametrize(
    "lines",
    [
        ["Lemma\tForm", "", *PAIRS, "\t"],
        [line.replace("\t", ";") for line in PAIRS],
        [f"{line}\tNOUN" for line in PAIRS],
        ["# a comment", *(line.replace("\t", " \t ") for line in PAIRS), "ad hoc\tad hoc"],
    ],
)
def test_a_list_as_people_save_it(lines):
    assert pack_list(lines, "list") == pack_list(PAIRS, "list")


@pytest.mark.parametrize(("lines", "fault"), [([], "has no entry"), (["a\tb", "c"], "line 2 is not an entry")])
def test_a_bad_list_is_refused(lines, fault):
    with pytest.raises(ConcordeError, match=fault):
        pack_list(lines, "list")
