"""A bot from an FAQ."""

import gzip
import json
import logging
from pathlib import Path

import pytest

import concorde
from concorde import Chatbot, ConcordeError, Conversation
from concorde.pipeline.folder import ModelFolder
from tests.support.commands import lines, run

DATA = Path(__file__).parents[2] / "data"
FAQ = {
    "Сколько стоит доставка в Казань?": "До Казани — 350 ₽.\nОт 3000 ₽  бесплатно",
    "Сколько стоит доставка в Самару?": "До Самары — 420 ₽.",
    "Как вернуть товар?": "Принесите его с чеком в течение 14 дней.",
    "Какой у вас график работы?": "Мы открыты ежедневно с 10 до 21.",
    "Какие есть способы оплаты?": "Картой или наличными.",
    "Как с вами связаться?": "Пишите на shop@example.com или звоните: +7 000 000-00-00.",
    "Wi-Fi": "Сеть guest, без пароля.",
}
ANSWERS = list(FAQ.values())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("faq") / "faq.csv"
    rows = "".join(f'{question};"{answer}"\n' for question, answer in FAQ.items())
    path.write_text(f"Частые вопросы\n\nВопрос;Ответ\n{rows}Без ответа;\n", "utf-16")
    done = run("train", "chatbot", "--faq", path, "--out", path.parent / "shop")
    assert "row 11 is dropped" in done.stderr
    assert "kept 7 questions" in done.stderr
    return path.parent / "shop"


@pytest.fixture(scope="module")
def shop(folder):
    return Chatbot.load(folder)


@pytest.mark.parametrize(
    ("message", "entry"),
    [
        ("Здравствуйте! Какая стоимость доставки до Казани?", 0),
        ("почём доставите в самару", 1),
        ("хочу оформить возврат", 2),
        ("до скольки вы работаете", 3),
        ("можно оплотить картой?", 4),
        ("как с вами связаться", 5),
        ("wi-fi?", 6),
    ],
)
def test_a_reworded_question_gets_its_answer_word_for_word(shop, message, entry):
    (answer,) = shop.answer([message])
    assert (answer.reply, answer.origin) == (ANSWERS[entry], "faq")


@pytest.mark.parametrize("message", ["Сколько стоит доставка в Омск?", "У вас есть парковка для грузовиков?"])
def test_what_the_faq_does_not_say_is_not_guessed(shop, message):
    assert shop.reply(message) in shop.reader.language.replies["unsure"]


@pytest.mark.parametrize("message", ["Привет!", "спасибо", "Как тебя зовут?", "не хочу больше жить", "👍"])
def test_small_talk_still_works(shop, chatbot, message):
    assert shop.reply(message) == chatbot.reply(message)


def test_an_answer_is_given_as_often_as_it_is_asked_for(shop):
    talk = Conversation(shop)
    assert {talk.say("Как вернуть товар?").reply for _ in range(4)} == {ANSWERS[2]}


def test_an_answer_of_two_lines_is_printed_on_one(folder):
    assert lines("answer", "--model", folder, stdin="доставка в Казань\n") == [ANSWERS[0].replace("\n", " ")]


def test_a_question_with_two_answers_gets_neither_and_a_new_faq_replaces_the_old(tmp_path, caplog):
    path = tmp_path / "faq.tsv"
    path.write_text("question\tanswer\nГде вы?\tВ Туле.\n", "utf-8")
    assert Chatbot.load(concorde.train("chatbot", [], tmp_path / "shop", faq=path)).reply("где вы") == "В Туле."
    path.write_text("question\tanswer\nГде вы?\tВ Туле.\nГде вы?\tВ Орле.\n", "utf-8")
    bot = Chatbot.load(concorde.train("chatbot", [], tmp_path / "shop", faq=path))
    assert bot.answer(["где вы"])[0].origin == "stock"
    assert "row 3 has the question of row 2" in caplog.text


def test_an_empty_faq_is_refused_and_leaves_no_folder(tmp_path):
    (path := tmp_path / "faq.csv").write_text("Вопрос;Ответ\n", "utf-8")
    with pytest.raises(ConcordeError, match="no row with both"):
        concorde.train("chatbot", [], tmp_path / "shop", faq=path)
    assert not (tmp_path / "shop").exists()


def test_matching_is_learned_from_rewordings(tmp_path, caplog):
    with gzip.open(DATA / "ranking" / "labels.jsonl.gz", "rt", encoding="utf-8") as labels:
        (talk := tmp_path / "talk.txt").write_text(
            "\n".join(json.loads(next(labels))["message"] for _ in range(30)), "utf-8"
        )
    with caplog.at_level(logging.INFO, "concorde"):
        out = concorde.train("matching", sorted((DATA / "rewordings").iterdir())[:3], tmp_path / "model", dev=talk)
    settings = ModelFolder.open(out).parts["matching"]["settings"]
    assert sum(settings["weights"][name] for name in ("found_in_entry", "nearer_than_others")) > 0
    assert settings["none_weights"]["small_talk"] > 0
