"""The shipped chatbot."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from concorde import ConcordeError, Conversation
from concorde.pipeline.candidates import Proposal, Proposer
from concorde.pipeline.exemplars.exchanges import Exchange
from concorde.pipeline.exemplars.store import Match

SYSTEMS = ["pipeline", "paper", "retrieval", "character"]
MESSAGES = [
    "Привет!",
    "как тебя зовут",
    "устал на работе)))",
    "Люблю футбол. А у вас есть хобби?",
    "",
    "👍",
    "hello there",
]


@pytest.mark.parametrize(
    ("message", "word"),
    [
        ("Как тебя зовут?", "Конкорд"),
        ("Круто, я вчера весь день красил забор. А тебя как зовут?", "Конкорд"),
        ("какая столица франции", "Париж"),
        ("не хочу больше жить", "112"),
        ("", "?"),
        ("👍🏽🎉", "словами"),
        ("What is your favourite colour?", "по-русски"),
        ("你好", "по-русски"),
    ],
)
def test_replies(chatbot, message, word):
    assert word in chatbot.reply(message)


@pytest.mark.parametrize("message", ["фывапр олдж ячсмить", "что такое бурбулятор?"])
def test_what_it_cannot_know_gets_an_honest_reply_in_real_words(chatbot, normalizer, message):
    reply = chatbot.reply(message)
    assert "не" in normalizer.normalize(reply)
    assert not any("unknown" in normalizer.grammemes(token) for token in normalizer.tokenize(reply))


def test_a_typo_is_mended_for_the_search_only(chatbot):
    passage = chatbot.reader.read("работаю програмистом")
    assert "программист" in passage.terms
    assert "программист" not in passage.lemmas


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("message", ["а" * 4096, "Я люблю котов. " * 273, "?" * 4096, "ну " * 1365])
def test_the_longest_telegram_message_gets_a_short_reply(chatbot, system, message):
    assert 0 < len(chatbot.answer([message], system=system)[0].reply) < 200


@settings(max_examples=40)
@given(
    st.text()
    | st.lists(st.sampled_from(["ты", "кот", "а", "что", "?", ")))", "5", "(", "<unk>", "▁", "сука"])).map(" ".join),
    st.sampled_from(SYSTEMS),
)
def test_no_reply_is_blank_an_echo_or_obscene(chatbot, normalizer, message, system):
    reply = chatbot.answer([message], system=system)[0].reply
    assert reply.strip()
    assert normalizer.normalize(reply) != normalizer.normalize(message)
    assert "<unk>" not in reply
    assert not chatbot.reader.language.is_indecent(normalizer.tokenize(reply))


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_reply_does_not_depend_on_its_batch(chatbot, system):
    together = [answer.reply for answer in chatbot.answer(MESSAGES, system=system)]
    assert together == [chatbot.answer([message], system=system)[0].reply for message in MESSAGES]


def test_one_message_thirty_times_gets_varied_replies(chatbot):
    conversation = Conversation(chatbot)
    replies = [conversation.say("ну и что?").reply for _ in range(30)]
    assert max(Counter(replies).values()) <= 10
    assert all(first != second for first, second in pairwise(replies[2:]))


def test_each_system_draws_on_its_own_sources(chatbot):
    pipeline, paper, retrieval, character = (
        chatbot.answer(["я сегодня очень устал"], system=system)[0] for system in SYSTEMS
    )
    assert {candidate.origin for candidate in paper.candidates + character.candidates} == {"composed"}
    assert {candidate.origin for candidate in retrieval.candidates} == {"copied"}
    assert retrieval.reply in chatbot.exemplars.exchanges.replies
    scores = [candidate.score for candidate in pipeline.candidates]
    assert scores == sorted(scores, reverse=True)
    assert all(candidate.forward < 0 and candidate.backward < 0 for candidate in pipeline.candidates)


def test_without_mmi_the_backward_score_changes_nothing(chatbot, monkeypatch):
    def scores(mmi):
        return [candidate.score for candidate in chatbot.answer(["у меня заболел кот"], mmi=mmi)[0].candidates]

    before = scores(True), scores(False)
    monkeypatch.setattr(chatbot, "ranking", replace(chatbot.ranking, weights=chatbot.ranking.weights | {"backward": 5}))
    assert scores(True) != before[0]
    assert scores(False) == before[1]


def propose_edits(chatbot, monkeypatch, stored, reply, message):
    exchange = Exchange(stored, reply, " ".join(chatbot.reader.read(stored).terms), opens=True)
    monkeypatch.setattr(
        chatbot.exemplars, "nearest", lambda queries, count: [[Match(exchange, 0.5, 0.5)]] * len(queries)
    )
    proposer, passage = Proposer(chatbot.reader, chatbot.exemplars, chatbot.generator), chatbot.reader.read(message)
    (proposals,) = proposer.inventions([passage], proposer.copies([[passage]]), [False])
    return chatbot.wording.texts([proposal for proposal in proposals if proposal.origin == "edited"])


def test_an_edit_swaps_the_noun_and_makes_its_neighbours_agree(chatbot, monkeypatch):
    edits = propose_edits(
        chatbot, monkeypatch, "сломалась линейка", "Бывает! Есть запасная линейка?", "сломался карандаш"
    )
    assert edits == ["Бывает! Есть запасной карандаш?"]


def test_a_fact_is_never_edited(chatbot, monkeypatch):
    assert propose_edits(chatbot, monkeypatch, "столица Франции?", "Столица Франции — Париж.", "столица Перу?") == []


def test_a_composed_reply_is_inflected_for_the_message(chatbot):
    proposal = Proposal("composed", ("острый", "нож", "."), chatbot.reader.read("Чем режут хлеб?"))
    assert chatbot.wording.texts([proposal]) == ["Острым ножом."]


def test_mistakes_in_a_call_are_named(chatbot):
    with pytest.raises(TypeError, match="list of messages"):
        chatbot.answer("привет")
    with pytest.raises(ConcordeError, match="no system"):
        chatbot.answer(["привет"], system="magic")
