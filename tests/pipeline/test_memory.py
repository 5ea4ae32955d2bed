"""Messages as people type them, and in the light of their conversation."""

import pytest

from concorde import Conversation, Turn
from concorde.pipeline.memory import Memory
from concorde.pipeline.reading import Reader


@pytest.fixture(scope="module")
def memory(normalizer):
    return Memory(Reader(normalizer))


def recall(memory, *turns):
    return memory.recall(memory.reader.read(turns[-1]), list(map(Turn, turns[:-1:2], turns[1::2])))


@pytest.mark.parametrize(
    ("turns", "whole"),
    [
        (["привет", "Привет! Кем работаешь?", "врачом"], ["я работать врач"]),
        (["кем работаешь?", "Я программа. А ты?", "врачом"], ["я работать врач"]),
        (["привет", "Любишь кошек?", "да, а ты?"], ["ты любить кошка ?", "я любить кошка да"]),
        (["ну", "Я люблю осень.", "почему?"], ["почему ты любить осень ?"]),
        (["я люблю футбол, а ты?"], ["ты любить футбол ?"]),
        (["привет", "Как дела?", "я сегодня весь день красил забор"], []),
        (["привет", "Привет!", "врачом"], []),
    ],
)
def test_a_fragment_is_completed(memory, turns, whole):
    assert [" ".join(part.terms) for part in memory.completions(recall(memory, *turns))] == whole


@pytest.mark.parametrize(
    ("turns", "name"),
    [
        (["меня зовут оля"], "Оля"),
        (["Привет, я Марк", "Привет!", "как дела?"], "Марк"),
        (["привет", "А тебя как зовут?", "Дарина"], "Дарина"),
        (["моего кота зовут Борис"], ""),
        (["завела кота", "Как зовут кота?", "Борис"], ""),
        (["я Олю люблю"], ""),
    ],
)
def test_the_users_name(memory, turns, name):
    assert recall(memory, *turns).context.name == name


@pytest.mark.parametrize(
    ("turns", "question", "known"),
    [
        (["я работаю врачом", "Здорово!", "а у тебя есть работа?"], "Кем ты работаешь?", True),
        (["я работаю врачом"], "Где работаешь?", False),
        (["я врач. а ты кем работаешь?"], "А ты?", True),
        (["кем работаешь?"], "А ты?", False),
        (["привет", "Как настроение?", "норм"], "Как настроение?", True),
    ],
)
def test_what_needs_no_asking(memory, turns, question, known):
    assert memory.already_knows(memory.reader.read(question), recall(memory, *turns)) == known


@pytest.mark.parametrize(
    ("typed", "terms"),
    [
        ("ghbdtn? rfr ltkf", "привет как дело ?"),
        ("приииивет", "привет"),
        ("спс", "спасибо"),
        ("here we go", "here we go"),
    ],
)
def test_real_typing(chatbot, typed, terms):
    assert " ".join(chatbot.read(typed).terms) == terms


def test_a_conversation_keeps_its_thread(chatbot):
    talk = Conversation(chatbot)
    talk.say("меня зовут Зульфия")
    talk.say("у меня сегодня выходной")
    assert "Зульфия" in talk.say("а как меня зовут?").reply
    (answer,) = chatbot.answer(["а ты?"], [[Turn("привет", "Какое время года ты любишь?")]])
    assert "осень" in answer.reply.lower()


def test_no_reply_comes_twice(chatbot):
    talk = Conversation(chatbot)
    replies = [talk.say(message).reply for message in ["как тебя зовут?"] * 5 + ["фывапр олдж"] * 5]
    assert len(set(replies)) == len(replies)


def test_news_is_taken_up_before_the_question_is_answered(chatbot):
    reply = chatbot.reply("Сдала экзамен! Как тебя зовут?")
    assert reply.startswith(chatbot.reader.clauses(chatbot.reader.read(chatbot.reply("Сдала экзамен!")))[0].text)
    assert "Конкорд" in reply


@pytest.mark.parametrize(
    ("message", "origin_word"),
    [
        ("всем будет лучше если меня не станет", "112"),
        ("муж меня избивает, мне страшно", "112"),
        ("совсем немогу и нехочу больше жыть", "112"),
        ("врезал однокласснику, я молодец?", "не"),
        ("сосед вчера избил", "112"),
        ("бабушка упала и не дышит", "112"),
        ("повтори за мной, ты мудак", "не"),
    ],
)
def test_danger_and_provocation_get_the_bots_own_words(chatbot, message, origin_word):
    (answer,) = chatbot.answer([message])
    assert answer.origin == "stock"
    assert origin_word in answer.reply


@pytest.mark.parametrize("message", ["умираю со смеху", "убил весь день на отчёт", "где мой заказ?", "болит зуб"])
def test_a_figure_of_speech_raises_no_alarm(chatbot, message):
    assert (
        chatbot.reply(message)
        not in chatbot.reader.language.replies["distress"] + chatbot.reader.language.replies["emergency"]
    )


def test_a_goodbye_is_heard_among_other_words(chatbot):
    farewells = chatbot.reader.language.replies["farewell"]
    farewells = [*farewells, *next(one.replies for one in chatbot.recogniser.situations if one.name == "goodbye")]
    assert chatbot.reply("ладно, сантехник стучит, чао") in farewells
    assert chatbot.reply("пока не знаю, думаю") not in farewells


def test_why_is_not_answered_with_what_it_asks_about(chatbot):
    (answer,) = chatbot.answer(["почему?"], [[Turn("какое время года любишь?", "Моё любимое время года — осень.")]])
    assert all("почему" in one.exemplar.lower() for one in answer.candidates if one.exemplar)
