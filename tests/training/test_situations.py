import json
from dataclasses import replace

import pytest

import concorde
from concorde.pipeline.folder import ModelFolder
from tests.support.toys import write_toy


def test_a_bot_learns_its_owners_situations(tmp_path):
    corpus, recipe = write_toy(tmp_path, "situations", epochs=30)
    concorde.train("chatbot", [], tmp_path / "bot", name="Лавка")
    bot = concorde.Chatbot.load(concorde.train("situations", [corpus], tmp_path / "bot", recipe=recipe))
    messages = [bot.read("вчера купил лодку себе"), bot.read("опять нет лодки", [concorde.Turn("привет", "Как дела?")])]
    bought, lacks = (
        [text for fit, text in bot.recogniser.replies(replace(one, recognition=found)) if not fit.rank]
        for one, found in zip(messages, bot.recogniser.recognise(messages), strict=True)
    )
    assert bought == ["С покупкой!", "Поздравляю с лодкой!"]
    assert lacks == ["Без этого плохо."]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"situation": "flew", "message": "летал"}, "line 115 names the situation 'flew'"),
        ({"situation": "flew", "kind": "joy", "replies": []}, '"kind": good_news'),
        ({"situation": "flew", "kind": "plans", "replies": ["{city} ждёт"]}, "faulty gap"),
        ({"situation": "bought", "message": 5}, "not a tagged message"),
        ({"message": "купил"}, "not a tagged message"),
    ],
)
def test_a_faulty_line_is_named(tmp_path, record, cause):
    corpus, recipe = write_toy(tmp_path, "situations")
    corpus.write_text(f"{corpus.read_text()}\n{json.dumps(record)}")
    with pytest.raises(concorde.ConcordeError, match=cause):
        concorde.train("situations", [corpus], tmp_path / "bot", recipe=recipe)


@pytest.mark.parametrize("start", [None, "ru"])
def test_the_shipped_situations_come_only_with_the_shipped_exemplars(tmp_path, start):
    corpus, _ = write_toy(tmp_path, "chatbot")
    concorde.train("chatbot", [corpus], tmp_path / "bot", start=start, minutes=0.02)
    folder = ModelFolder.open(concorde.train("chatbot", [], tmp_path / "bot", name="Лавка"))
    assert (
        ("situations" in folder.parts)
        == ("fit_chance" in folder.parts["ranking"]["settings"]["weights"])
        == bool(start)
    )
