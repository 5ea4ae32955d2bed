"""Tokens, sentences, and the way back to text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from concorde.normalizer.tokens import clean, split_tokens

CHAT = st.lists(st.sampled_from([*"аяЁёйОpx1.,!?-—()«»\"':;/@_* \t\n", "кот", "Анна", "👍", "\u0301", "http://"])).map(
    "".join
)


@pytest.mark.parametrize(
    "cut",
    [
        "Привет|,|как|!?|Ну|...",
        "кто-то|)))",
        "да|.|Нет",
        "(|www.example.org|)|.",
        "«|Ой|»|,",
        "ура|🎉🎉|да",
        "2|.|Дальше",
    ],
)
def test_tokens(cut):
    assert split_tokens(cut.replace("|", "")) == cut.split("|")


@pytest.mark.parametrize(
    "text",
    [
        "Он сказал: «Привет, Маша!» Потом ушёл (в 12:30).",
        'Фильм "Ёлки" — смешной… Правда?!',
        "Люблю <3 *_*",
        "Привет))) как ты :)",
        "Это А. С. Пушкин, ул. Ленина, т.е. рядом.",
        "iPhone стоит 5% от https://example.org/a_b.",
    ],
)
def test_text_survives_tokens(normalizer, text):
    assert normalizer.detokenize(normalizer.tokenize(text)) == text


def test_each_sentence_gets_a_capital(normalizer):
    assert (
        normalizer.detokenize(normalizer.tokenize("да ! « ёлка » стоит . на ул . мира"))
        == "Да! «Ёлка» стоит. На ул. мира"
    )


@given(st.text() | CHAT)
def test_tokens_and_sentences_lose_nothing_but_spaces(normalizer, text):
    tokens = split_tokens(clean(text))
    assert "".join("".join(tokens).split()) == "".join(clean(text).split())
    assert [token for sentence in normalizer.sentences(tokens) for token in sentence] == tokens


@given(st.text() | CHAT)
def test_every_token_has_one_lemma_and_every_lemma_a_form(normalizer, text):
    tokens = normalizer.tokenize(text)
    lemmas = normalizer.lemmatize(tokens)
    assert len(lemmas) == len(tokens)
    assert all(lemma.split() == [lemma] and normalizer.paradigm(lemma).forms for lemma in lemmas)
