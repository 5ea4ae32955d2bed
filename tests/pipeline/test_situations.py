"""The shipped situations."""

from dataclasses import replace

import pytest

from concorde import Conversation, Turn
from concorde.pipeline.situations.gaps import GAP, Filler


def likeliest(chatbot, message, *history):
    (found,) = chatbot.recogniser.recognise([chatbot.read(message, history)])
    return chatbot.recogniser.situations[found.chances.argmax()]


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("сдала экзамен", "good_news"),
        ("не сдала экзамен", "bad_news"),
        ("хочу научиться вязать", "plans"),
        ("а ты умеешь вязать?", "about_me"),
    ],
)
def test_grammar_tells_situations_with_the_same_words_apart(chatbot, message, kind):
    assert likeliest(chatbot, message).kind == kind


def test_a_fragment_is_read_after_the_turn_before_it(chatbot):
    after_music = likeliest(chatbot, "а у тебя?", Turn("люблю рок", "Какая у тебя любимая группа?"))
    after_greeting = likeliest(chatbot, "а у тебя?", Turn("привет", "Как дела?"))
    assert after_music != after_greeting


def test_a_reply_takes_in_the_users_word(chatbot):
    (answer,) = chatbot.answer(["Хочу завести попугая"])
    assert "попуга" in answer.reply
    assert any(one.situation == "wants_pet" and one.origin == "edited" for one in answer.candidates)


@pytest.mark.parametrize(
    ("message", "place", "filled"),
    [
        ("сломалась старая арфа", 2, "Беда со старой арфой!"),
        ("купил два стола", 2, "Беда со столами!"),
        ("купил два стула", 2, None),  # the lexicon has стульями and стулами
        ("сломались часы", 1, "Беда с часами!"),
        ("я из Казани", 2, "Беда с Казанью!"),
        ("очень быстро", 1, None),
        ("сломался брзгд", 1, None),
        ("сломалось это говно", 2, None),
    ],
)
def test_a_gap_takes_a_decent_noun_with_its_adjective(chatbot, message, place, filled):
    assert Filler(chatbot.reader).fill("Беда с {ablt}!", chatbot.read(message), place) == filled


def test_a_situations_reply_takes_the_users_address(chatbot):
    talk = Conversation(chatbot)
    talk.say("Здравствуйте, как вы поживаете?")
    words = {word for _ in range(4) for word in chatbot.reader.read(talk.say("не могу уснуть").reply).folded}
    assert words.isdisjoint({"ты", "твой"})


def test_no_reply_shows_the_users_gender_or_a_brace(chatbot):
    replies = [GAP.sub("", reply) for one in chatbot.recogniser.situations for reply in one.replies]
    stylist, read = chatbot.inflector.stylist, chatbot.reader.read
    gendered = [one for one in map(read, replies) if stylist.needs_gender(stylist.parse(one.tokens, one.lemmas), None)]
    assert [one.text for one in gendered] == []
    assert "{" not in "".join(replies)


def test_weights_that_were_fitted_without_situations_get_none_of_their_replies(chatbot, monkeypatch):
    def fits():
        return any(one.proposal.fit for one in chatbot.rank([chatbot.read("купила себе гамак")])[0])

    assert fits()
    weights = {name: weight for name, weight in chatbot.ranking.weights.items() if not name.startswith("fit")}
    monkeypatch.setattr(chatbot, "ranking", replace(chatbot.ranking, weights=weights))
    assert not fits()
