"""The shipped agreement model."""

import itertools

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from concorde.normalizer import fold
from concorde.pipeline.agreement.batch import make_batch
from concorde.pipeline.agreement.search import best_forms

# A question, the lemmas, and the right readings. The first block is from the Concorde paper's tables.
CASES = [
    ("", "один заяц", "один заяц"),
    ("", "два заяц", "два зайца"),
    ("", "один тарелка", "одна тарелка|одну тарелку"),
    ("", "один пирог", "один пирог"),
    ("", "один растение", "одно растение"),
    (
        "",
        "девочка алиса жить в соседний подъезд",
        "девочка алиса живет в соседнем подъезде|девочка алиса жила в соседнем подъезде",
    ),
    ("какой ты человек сложный или с тобой все просто", "простой и добрый", "простой и добрый"),
    ("что прячут под вуалью", "тайна", "тайну|тайны"),
    ("какой тарифный план выбрать", "позвонить ваш оператор", "позвоните вашему оператору"),
    ("чего ты делаешь", "я ходить гулять", "я хожу гулять"),
    ("чего ты делала", "я ходить гулять", "я ходила гулять"),
    ("чего ты делал", "я ходить гулять", "я ходил гулять"),
    # Digits, names, foreign and new words, and a bare answer.
    ("", "в класс 41 ученик", "в классе 41 ученик"),
    ("", "в класс 14 ученик", "в классе 14 учеников"),
    ("", "через 103 год", "через 103 года"),
    ("", "письмо от Ирина", "письмо от ирины|письма от ирины"),
    ("", "мы лететь из Ростов-на-Дону", "мы летим из ростова-на-дону|мы летели из ростова-на-дону"),
    ("", "у я нет Telegram", "у меня нет telegram"),
    ("", "разговор с опытный вайбкодер", "разговор с опытным вайбкодером"),
    ("Чем ты режешь хлеб?", "острый нож", "острым ножом"),
    # Counting forms, the second locative, and a woman's name that is also a form of a man's.
    ("", "я 7 год", "мне 7 лет"),
    ("", "мы 6 человек", "нас 6 человек"),
    ("", "мы гулять в сад", "мы гуляем в саду|мы гуляли в саду"),
    ("", "с Валерия", "с валерией"),
    ("", "письмо от Анна Петрович Смирнов", "письмо от анны петровны смирновой|письма от анны петровны смирновой"),
]
WORDS = st.sampled_from(["я", "видеть", "два", "красный", "кошка", "в", "дом", "Анна", "5", ",", ".", "ok", "👍"])


@pytest.mark.parametrize(("question", "lemmas", "readings"), CASES)
def test_cases(inflector, question, lemmas, readings):
    assert fold(inflector.agree(lemmas, question)) in readings.split("|")


@pytest.mark.parametrize(
    "text",
    [
        "К счастью, у меня ещё два ёжика.",
        "Где Кузнецова?",
        "Я написал письмо Чижикову.",
        "Всё хорошо.",
        "Об Анне и со Светланой.",
        "Я слушаю хит-FM на https://example.org/a_b))) 👍🏽",
        "Я люблю <3 *_*",
    ],
)
def test_a_round_trip_keeps_capitals_names_yo_and_marks(inflector, normalizer, text):
    assert inflector.agree(" ".join(normalizer.normalize(text))) == text


def test_a_long_line_is_inflected_sentence_by_sentence(inflector):
    assert inflector.agree("у я два кошка . " * 400) == " ".join(["У меня две кошки."] * 400)


def test_a_sentence_without_end_keeps_every_word(inflector):
    assert fold(inflector.agree("пять кошка , " * 500)).count("кош") == 500


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.lists(WORDS, max_size=9).map(" ".join), st.sampled_from(["", "кого ты видишь?"])), max_size=5)
)
def test_a_line_does_not_depend_on_its_batch(inflector, rows):
    together = inflector.agree_batch([line for line, _ in rows], [question for _, question in rows])
    assert together == [inflector.agree(*row) for row in rows]


@torch.inference_mode()
def test_a_wide_enough_beam_finds_the_likeliest_reading(inflector):
    slots = [inflector.vocabulary.free(lemma) for lemma in ("ты", "о", "кошка")]
    readings = list(itertools.product(*(range(len(slot.forms)) for slot in slots)))
    padding, cpu, chosen = inflector.vocabulary.padding, torch.device("cpu"), torch.tensor(readings).T
    scores = inflector.model.network(make_batch([slots] * len(readings), [[]], padding, cpu), chosen)
    totals = scores.gather(2, chosen[..., None]).sum((0, 2))
    assert totals.exp().sum() == pytest.approx(1, abs=1e-3)
    assert (
        tuple(best_forms(inflector.model.network, make_batch([slots], [[]], padding, cpu), 32)[0][0, 0].tolist())
        == readings[totals.argmax()]
    )
