"""The real Telegram bot under load and under hard kills, against the tests' fake Bot API on the same cores."""

import argparse
import random
import tempfile
import time
from itertools import groupby

from benchmarks.common import megabytes, messages, percentile, report
from tests.support.bots import bot_process
from tests.support.commands import wait_for
from tests.support.fake_telegram import FakeTelegram

CHATS, RATE = 200, 30


def under_load(database: str, count: int) -> dict[str, str]:
    """Messages arrive at Telegram's ceiling. A wait runs from a message's arrival there to its reply's."""
    asked: dict[int, list[float]] = {chat: [] for chat in range(1, CHATS + 1)}
    memory, chance = [], random.Random(1)
    with FakeTelegram(keep_calls=False) as telegram, bot_process(telegram.url, database) as bot:
        telegram.say("привет", CHATS + 1)
        wait_for(lambda: telegram.sent)
        start = time.monotonic()
        for i, text in enumerate(messages(count)):
            time.sleep(max(0, start + i / RATE - time.monotonic()))
            asked[chat := chance.randint(1, CHATS)].append(time.monotonic())
            telegram.say(text, chat)
            if (i + 1) % (count // 5) == 0:
                memory.append(megabytes(bot.pid))
        wait_for(lambda: len(telegram.sent) > count, 600)
        waits = [
            sent["time"] - at for chat in asked for at, sent in zip(asked[chat], telegram.sent_to(chat), strict=True)
        ]
        rate = count / (telegram.sent[-1]["time"] - start)
        return {
            f"Replies a second, over {count:,} messages from {CHATS} chats": f"{rate:.1f}",
            "Answered within 1 s": f"{100 * sum(wait <= 1 for wait in waits) / count:.1f}%",
            "Wait: median, 95th percentile": f"{percentile(waits, 50)}, {percentile(waits, 95)}",
            "Memory after each fifth": ", ".join(f"{size:.0f}" for size in memory) + " MB",
        }


def under_kills(database: str, kills: int) -> dict[str, str]:
    """Each process is killed in the middle of its work. The chats are groups, where a reply names its message."""
    asked: dict[int, list[int]] = {-chat: [] for chat in range(1, CHATS + 1)}
    texts, chance = iter(messages(40 * kills)), random.Random(2)
    with FakeTelegram(keep_calls=False) as telegram:
        for _ in range(kills):
            before = len(telegram.sent)
            with bot_process(telegram.url, database):
                for i in range(40):
                    if i == 20:
                        wait_for(lambda: len(telegram.sent) > before)  # noqa: B023 (called at once)
                    chat = -chance.randint(1, CHATS)
                    asked[chat].append(telegram.say(f"/ask {next(texts)}", chat)["message_id"])
                    time.sleep(chance.expovariate(RATE))
        with bot_process(telegram.url, database):
            deadline = time.monotonic() + 90
            while len({sent["quotes"] for sent in telegram.sent}) < 40 * kills and time.monotonic() < deadline:
                time.sleep(0.2)
        answered = {
            chat: [quoted for quoted, _ in groupby(s["quotes"] for s in telegram.sent_to(chat))] for chat in asked
        }
        distinct = len({sent["quotes"] for sent in telegram.sent})
        return {
            f"Lost, of {40 * kills} messages over {kills} hard kills": str(40 * kills - distinct),
            "Chats answered out of order": str(sum(answered[chat] != asked[chat] for chat in asked)),
            "Replies sent twice": str(len(telegram.sent) - distinct),
        }


def main() -> None:
    """Measure and print."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--kills", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.messages:
            report(under_load(f"sqlite:///{folder}/load.db", options.messages))
        if options.kills:
            report(under_kills(f"sqlite:///{folder}/kills.db", options.kills))


if __name__ == "__main__":
    main()
