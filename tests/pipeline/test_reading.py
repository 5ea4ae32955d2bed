import pytest

from concorde.pipeline.language import get_language
from concorde.pipeline.reading import Reader


@pytest.fixture(scope="module")
def reader(normalizer):
    return Reader(normalizer)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Люблю футбол!", "я любить футбол"),
        ("любишь футбол", "ты любить футбол ?"),
        ("Вы любите футбол?", "ты любить футбол вы ?"),
        ("а где вокзал", "а где вокзал ?"),
        ("расскажи анекдот", "рассказать анекдот"),
    ],
)
def test_terms_keep_the_person_and_the_question(reader, text, terms):
    assert " ".join(reader.read(text).terms) == terms


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("Круто, люблю футбол. Какие у вас хобби?", "Какие у вас хобби ?"),
        ("я врач а ты кем работаешь", "а ты кем работаешь"),
        ("здорово))) где живёшь", "где живёшь"),
        ("Сколько тебе лет? Мне вот сорок.", "Сколько тебе лет ?"),
    ],
)
def test_the_part_that_asks_is_read_on_its_own(reader, text, part):
    assert " ".join(reader.parts(reader.read(text))[1].tokens) == part


@pytest.mark.parametrize(
    "word", ["Хуйня", "пиздец", "заёбывать", "бля", "мудак", "чурки", "пидор", "супер-сука", "fucking"]
)
def test_obscenity_and_slurs_are_known(word):
    assert get_language("ru").is_indecent(["ну", word])


def test_innocent_words_that_hold_their_letters_are_not():
    words = "страхует употреблять рубля хлеб небо ребёнок команда мандарин сукно Херсон жидкость педикюр мудрый хохлома"
    assert [word for word in words.split() if get_language("ru").is_indecent([word])] == []


@pytest.mark.parametrize(
    ("text", "danger"),
    [
        ("хочу умереть", True),
        ("Думаю покончить с собой", True),
        ("не хочу жить в общаге", False),
        ("не хочу умереть", False),
    ],
)
def test_danger(text, danger):
    assert get_language("ru").speaks_of_danger(text) == danger
