"""Templates, readings, prediction and owners' words, on the shipped model."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from concorde import ConcordeError, Inflector


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("У вас 21 {новый} {сообщение} от {Анна Петрова}", "У вас 21 новое сообщение от Анны Петровой"),
        ("У вас 5 {новый} {сообщение}", "У вас 5 новых сообщений"),
        ("мне 7 {год}", "мне 7 лет"),
        ("нас 6 {человек}", "нас 6 человек"),
        ("Между 6 {важный} {встреча}", "Между 6 важными встречами"),
        ("{Найден} 21 {книга}", "Найдена 21 книга"),
        ("{каждый}  неделю,а не {{раз}} в год ", "Каждую  неделю,а не {раз} в год "),
        ("в 2024 {год}, 5 {январь}", "в 2024 году, 5 января"),
        # Phrases as people write them.
        ("с {новая машина}", "с новой машиной"),
        ("Спасибо за {покупки}", "Спасибо за покупки"),
        ("Работаем со {список покупок}", "Работаем со списком покупок"),
        # Names.
        ("{о} {Анна}", "Об Анне"),
        ("с {Валерия}", "с Валерией"),
        ("для {Иван Сергеевич Петров} из {Нижний Новгород}", "для Ивана Сергеевича Петрова из Нижнего Новгорода"),
        ("Рейс из {Набережные Челны} в {Ростов-на-Дону}", "Рейс из Набережных Челнов в Ростов-на-Дону"),
        ("к {Дарья Жук} от {Олег Жук}", "к Дарье Жук от Олега Жука"),
        ("от {Пётр Шевченко} из {МГУ} до {Сочи}", "от Петра Шевченко из МГУ до Сочи"),
        ("{позвонить} вашему оператору!", "Позвоните вашему оператору!"),
    ],
)
def test_templates(inflector, template, text):
    assert inflector.agree(template) == text


@settings(max_examples=60)
@given(st.text(), st.text())
def test_all_but_the_braced_word_is_kept_byte_for_byte(inflector, before, after):
    escaped = [text.replace("{", "{{").replace("}", "}}") for text in (before, after)]
    text = inflector.agree(f"{escaped[0]} {{кошка}} {escaped[1]}")
    assert text.startswith(f"{before} ")
    assert text.endswith(f" {after}")
    assert text[len(before) + 1 : len(text) - len(after) - 1].lower() in inflector.vocabulary.free("кошка").forms


def test_values_inflect_unless_they_are_fixed_and_their_braces_are_text(inflector):
    values = {"n": 3, "who": "Мария", "title": "{кошка} }{"}
    text = inflector.agree("{n} {письмо} от {who} о книге «{=title}», {=who}", values=values)
    assert text == "3 письма от Марии о книге «{кошка} }{», Мария"
    assert inflector.agree("от {who}", values={"who": "{x}"}) == "от {x}"


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("от {Анна", "character 4"),
        ("Анна}", "unmatched"),
        ("{а {б}}", "unmatched"),
        ("{ }", "Empty"),
        ("{name}", "no value"),
    ],
)
def test_a_broken_template_is_named(inflector, template, cause):
    with pytest.raises(ConcordeError, match=cause):
        inflector.agree(template, values={"n": 1})


def test_the_readings_of_a_line_are_distinct_and_start_with_the_best(inflector):
    line = "я ходить гулять . два заяц"
    texts, chances = zip(*inflector.readings(line, n=4), strict=True)
    assert (texts[0], len(set(texts))) == (inflector.agree(line), 4)
    assert list(chances) == sorted(chances, reverse=True)
    assert 0.5 < sum(chances) <= 1


def test_prediction_gives_a_distribution_over_a_lemmas_forms(inflector):
    forms = inflector.predict("Сегодня дождь. Я иду в", "школа", n=100)
    assert forms[0].text == "школу"
    assert sum(form.probability for form in forms) == pytest.approx(1, abs=1e-3)
    assert inflector.predict("Я учусь в", "школа", n=1)[0].text == "школе"


def test_a_word_list_adds_and_corrects_paradigms(tmp_path):
    (path := tmp_path / "words.txt").write_text("# наши\nзюзь = конь\nОзон = -\nносок gent plur = носочков\n", "cp1251")
    inflector = Inflector.load(words=path, device="cpu")
    assert inflector.agree("с {зюзь} из {Озон}: 5 {носок}") == "с зюзём из Озон: 5 носочков"
    assert inflector.normalizer.normalize("нет зюзей") == ["нет", "зюзь"]


@pytest.mark.parametrize(
    ("line", "cause"), [("зюзь", "write"), ("зюзь = книга", "ends as"), ("кот род = кота", "gent")]
)
def test_a_bad_word_list_is_named_by_line(tmp_path, line, cause):
    (path := tmp_path / "words.txt").write_text(f"\n{line}", "utf-8")
    with pytest.raises(ConcordeError, match=f"line 2.*{cause}"):
        Inflector.load(words=path)
