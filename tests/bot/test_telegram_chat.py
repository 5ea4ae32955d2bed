"""What users of the bot see."""

from pathlib import Path

import pytest

from concorde.bot.storage.tables import exchanges, seen_updates
from tests.support.commands import wait_for
from tests.support.fake_telegram import BOT, TOKEN, Refusal

GROUP, FORUM = -500, -1_001_234_567_890
PHOTO = [{"file_id": "a", "file_unique_id": "a", "width": 1, "height": 1}]
STICKER = PHOTO[0] | {"type": "regular", "is_animated": False, "is_video": False}


def test_a_message_is_answered_and_logged(bot, telegram, chatbot, settle):
    sent = bot.ask("Как тебя зовут?", chat=2**40)
    settle(bot)
    assert sent["text"] == chatbot.reply("Как тебя зовут?")
    assert [name for name, _ in telegram.calls if name.startswith("send")] == ["sendChatAction", "sendMessage"]
    (row,) = bot.rows(exchanges)
    assert (row.user_id, row.message, row.lemmas, row.reply) == (
        2**40,
        "Как тебя зовут?",
        "как ты звать ?",
        sent["text"],
    )
    assert (row.model_version, row.delivery, row.feedback) == (chatbot.version, "sent", None)
    assert row.latency_ms > 0


def test_start_says_that_messages_are_stored_and_the_menu_lists_the_commands(bot, telegram):
    assert "сохраняются" in bot.ask("/start")["text"]
    assert {one["command"] for one in telegram.commands} == {"start", "help", "ask", "why", "reset", "forget"}
    assert "/forget" in bot.ask("/help")["text"]
    assert bot.ask("/nonsense")["text"] == bot.ask("/HELP")["text"]


def test_the_conversation_is_remembered_until_reset(bot):
    first = bot.ask("привет")["text"]
    assert bot.ask("привет")["text"] != first
    assert bot.ask("привет", chat=2)["text"] == first
    bot.ask("/reset")
    assert bot.ask("привет")["text"] == first


def test_the_users_gender_and_address_are_kept_until_reset(bot):
    for text in ("Здравствуйте, я устала", "👍", "/reset", "👍"):
        bot.ask(text)
    known = [(row.style["listener_gender"], row.style["address"]) for row in bot.rows(exchanges)]
    assert known == [("feminine", "formal"), ("feminine", "formal"), (None, None)]


def test_why_shows_the_last_replys_stages(bot, chatbot):
    assert "нечего" in bot.ask("/why")["text"]
    reply = bot.ask("люблю котов <3 *_*")["text"]
    best = chatbot.answer(["люблю котов <3 *_*"])[0].candidates[0]
    why = bot.ask("/why")["text"]
    for part in ("любить кот <3 *_*", " ".join(best.lemmas), f"{best.score:.2f}", f"{best.backward:.1f}", reply):
        assert part in why


def test_forget_erases_one_user_everywhere_and_from_the_file(bot, settle):
    bot.ask("мой секрет абракадабра")
    bot.ask("/ask абракадабра в группе", chat=GROUP, sender=1)
    bot.ask("как дела", chat=2)
    assert "стёрты" in bot.ask("/forget")["text"]
    settle(bot)
    assert [row.user_id for row in bot.rows(exchanges)] == [2]
    files = list(Path(bot.database.name).parent.glob("concorde.db*"))
    assert files
    assert not any("абракадабра".encode() in file.read_bytes() for file in files)


def test_the_asker_rates_a_reply_and_may_change_their_mind(bot, telegram, settle):
    sent = bot.ask("/ask как дела", chat=GROUP, sender=1)
    for label, sender, stored in [("👍", 1, 1), ("👍", 1, 1), ("👎", 2, 1), ("👎", 1, -1)]:
        telegram.press(sent, label, sender)
        settle(bot)
        assert bot.rows(exchanges)[0].feedback == stored
    assert ["Спасибо" in toast for toast in telegram.toasts] == [True, True, False, True]


def test_a_late_or_stale_press_breaks_nothing(bot, telegram, settle):
    sent = bot.ask("как дела")
    telegram.faults["answerCallbackQuery"].append(Refusal(400, "Bad Request: query is too old"))
    telegram.press(sent, "👍")
    for data in ("rate:999:up", "rate:" + "9" * 40 + ":up", "nonsense"):
        telegram.press(sent, "👍", data=data)
    settle(bot)
    assert bot.rows(exchanges)[0].feedback == 1
    assert len(telegram.toasts) == 3


def test_in_a_group_only_what_is_addressed_is_answered_or_stored(bot, telegram, settle):
    from_bot = telegram.message("Привет!", GROUP) | {"from": BOT}
    for text in ("всем привет", "@OtherBot привет", "/ask@OtherBot привет", "/dice", "@ConcordeTestBot2 привет"):
        telegram.say(text, GROUP)
    telegram.say("привет", GROUP, reply_to_message=telegram.message("кто тут", GROUP, sender=2))
    telegram.say(None, GROUP, photo=PHOTO)
    asked = [
        telegram.say("/ask как дела", GROUP),
        telegram.say("/ask@concordetestbot кто ты", GROUP),
        telegram.say("😀 @CONCORDETESTBOT ты спишь", GROUP),
        telegram.say("@ConcordeTestBot, что нового", GROUP),
        telegram.say("и тебе привет", GROUP, reply_to_message=from_bot),
    ]
    settle(bot)
    assert [row.message for row in bot.rows(exchanges)] == [
        "как дела",
        "кто ты",
        "😀 ты спишь",
        "что нового",
        "и тебе привет",
    ]
    assert [sent["quotes"] for sent in telegram.sent] == [message["message_id"] for message in asked]
    assert len(bot.rows(seen_updates)) == len(asked)
    assert "/ask как" in bot.ask("/ask", GROUP)["text"]


def test_replies_go_to_their_topic_but_never_to_a_plain_thread(bot, telegram, settle):
    assert bot.ask("/ask привет", FORUM, topic=7)["topic"] == 7
    assert bot.ask("привет", chat=1, topic=3)["topic"] == 3
    assert bot.ask("/ask привет", FORUM, message_thread_id=99)["topic"] is None
    created = telegram.message(None, FORUM, forum_topic_created={"name": "Тема", "icon_color": 1}) | {"from": BOT}
    telegram.say("это не боту", FORUM, topic=7, reply_to_message=created)
    settle(bot)
    assert len(telegram.sent) == 3
    assert telegram.asked("sendChatAction")[0]["message_thread_id"] == 7


def test_anonymous_admins_of_two_groups_are_not_one_user(bot, settle):
    stand_in = {"id": 1087968824, "is_bot": True, "first_name": "Group"}
    for chat in (GROUP, FORUM):
        bot.ask("/ask привет", chat, sender_chat={"id": chat, "type": "supergroup"}, **{"from": stand_in})
    settle(bot)
    assert [row.user_id for row in bot.rows(exchanges)] == [GROUP, FORUM]


@pytest.mark.parametrize(
    ("content", "word"),
    [
        ({"sticker": STICKER}, "Стикеры"),
        ({"photo": PHOTO, "caption": "смотри"}, "Картинки"),
        ({"voice": {"file_id": "a", "file_unique_id": "a", "duration": 1}}, "Слушать"),
        ({"location": {"latitude": 1, "longitude": 1}}, "открыть"),
    ],
)
def test_what_is_not_text_gets_an_honest_reply(bot, content, word):
    assert word in bot.ask(**content)["text"]


def test_an_album_gets_one_reply(bot, telegram, settle):
    for _ in range(3):
        telegram.say(photo=PHOTO, media_group_id="77")
    settle(bot)
    assert len(telegram.sent) == 1


def test_edits_channel_posts_and_malformed_updates_break_nothing(telegram, start_bot, settle):
    telegram.push(edited_message=telegram.message("/forget"))
    telegram.push(channel_post=telegram.message("новость", FORUM))
    telegram.push(message={"text": "no chat, no date"})
    telegram.push(something_new={"a": 1})
    telegram.say(None, GROUP, new_chat_members=[BOT])
    telegram.say("ноль \x00 и половина \ud83d")
    settle(bot := start_bot())
    assert [row.message for row in bot.rows(exchanges)] == ["ноль \ufffd и половина \ufffd"]
    assert len(telegram.sent) == 1
    assert telegram.asked("getUpdates")[0]["allowed_updates"] == ["message", "callback_query"]


def test_the_allow_list_turns_others_away_and_stores_nothing_of_theirs(start_bot, telegram, settle):
    bot = start_bot(allowed=frozenset({"1", "user2"}))
    assert "777" in bot.ask("пусти", chat=777)["text"]
    telegram.say("/ask пусти", GROUP, sender=777)
    bot.ask("привет", chat=1)
    bot.ask("привет", chat=2)
    settle(bot)
    assert [row.user_id for row in bot.rows(exchanges)] == [1, 2]
    assert not telegram.sent_to(GROUP)


def test_a_token_pasted_into_the_chat_is_not_stored(bot):
    bot.ask(f"вот мой токен {TOKEN}")
    rows = wait_for(lambda: bot.rows(exchanges))
    assert "токен" in rows[0].message
    assert TOKEN.partition(":")[2].lower() not in str(rows).lower()
