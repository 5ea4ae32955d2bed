import pytest

from concorde import ConcordeError, get_normalizer

LEMMAS = {
    "plain": [
        ("Девочка живёт в соседнем подъезде.", "девочка жить в соседний подъезд ."),
        ("ПРИВЕТ КАК ДЕЛА В США", "привет как дело в США"),
    ],
    "modern spelling": [
        ("к счастью", "к счастье"),
        ("в воскресенье купил печенье с вареньем", "в воскресенье купить печенье с варенье"),
        ("нет денег", "нет деньги"),
    ],
    "counting forms": [("мне 7 лет", "я 7 год"), ("нас 6 человек", "мы 6 человек")],
    "names": [
        ("напиши Чижикову", "написать Чижиков"),
        ("где Кузнецова?", "где Кузнецова ?"),
        ("у Кузнецова", "у Кузнецов"),
        ("видел Анну Петровну Смирнову", "видеть Анна Петровна Смирнова"),
        ("с Валерией", "с Валерия"),
        ("летим в москву из Ростова-на-Дону", "лететь в Москва из Ростов-на-Дону"),
        ("это Дженни и МГУ", "это Дженни и МГУ"),
    ],
    "homonyms": [
        ("мама мыла пол", "мама мыть пол"),
        ("кусок мыла", "кусок мыло"),
        ("они стали друзьями", "они стать друг"),
        ("нож из стали", "нож из сталь"),
    ],
    "new words": [("с вайбкодером", "с вайбкодер")],
    "Unicode as typed": [
        ("мои\u0306", "мой"),
        ("во\u0301ду", "вода"),
        ("пpивет", "привет"),
        ("при\u00adве\u200bт", "привет"),
    ],
}
UNCHANGED = [
    "ок",
    "т.е.",
    "прив",
    "спс",
    "хит-FM",
    "https://example.org/a_b",
    ")))",
    "👍🏽",
    "👨‍👩‍👧",
    "🇵🇱",
    "<3",
    "*_*",
    ":-)",
]
UNCHANGED += ["anna@example.org", "@anna_k", "#кот", "12:30", "3,5", "5%", "C++", "iPhone", "и/или"]


@pytest.mark.parametrize(("text", "lemmas"), [row for rows in LEMMAS.values() for row in rows])
def test_lemmas(normalizer, text, lemmas):
    assert " ".join(normalizer.normalize(text)) == lemmas


@pytest.mark.parametrize("token", UNCHANGED)
def test_shorthand_links_and_emoji_pass_through_whole(normalizer, token):
    assert normalizer.normalize(f"вижу {token} дом") == ["видеть", token, "дом"]


@pytest.mark.parametrize("text", ["вижу её", "всё пройдёт", "ёлки", "ещё чёрный"])
def test_yo_makes_no_difference(normalizer, text):
    assert normalizer.normalize(text) == normalizer.normalize(text.replace("ё", "е"))


@pytest.mark.parametrize(
    ("lemma", "has", "lacks"),
    [
        ("год", "лет", "гг"),
        ("сад", "саду", "Саду"),
        ("счастье", "счастью", "счастьо"),
        ("счастие", "счастью", "счастьо"),
        ("Чижиков", "Чижикову", "Чижиковой"),
        ("Кузнецова", "Кузнецовой", "Кузнецовым"),
        ("Валерия", "Валерией", "Валерием"),
        ("алиса", "Алисе", "алисе"),
        ("ростов-на-дону", "Ростова-на-Дону", "Ростова-На-Дону"),
        ("вайбкодер", "вайбкодером", "вайбкодёром"),
        ("ежик", "ёжика", "ежика"),
        ("Telegram", "Telegram", "telegram"),
    ],
)
def test_paradigms(normalizer, lemma, has, lacks):
    forms = {form.text for form in normalizer.paradigm(lemma).forms}
    assert has in forms
    assert lacks not in forms


@pytest.mark.parametrize(
    ("number", "count"),
    [("1", "one"), ("101", "one"), ("11", "many"), ("23", "few"), ("112", "many"), ("0", "many"), ("2,5", "fraction")],
)
def test_digits_have_their_numerals_count_class(normalizer, number, count):
    assert normalizer.paradigm(number).traits == {"NUMB", count}


def test_an_unknown_language_is_named():
    with pytest.raises(ConcordeError, match="'xx' is not built in"):
        get_normalizer("xx")
