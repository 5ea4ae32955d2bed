import json
import logging
import random
import shutil

import pytest

import concorde
from concorde import Chatbot, ConcordeError, Inflector
from concorde.pipeline.folder import SHIPPED, ModelFolder
from concorde.training import loop
from concorde.training.agreement.choosing import ChoosingTask
from concorde.training.agreement.russian_drills import RussianDrills
from concorde.training.evaluation import accuracy
from concorde.training.ranking import fit_weights
from tests.support.toys import DIALOGUES, write_toy


def test_agreement_learns_a_toy_grammar(tmp_path):
    corpus, recipe = write_toy(tmp_path, "agreement")
    model = concorde.train("agreement", [corpus], tmp_path / "model", recipe=recipe)
    figures = concorde.evaluate("agreement", corpus, model=model)
    assert (
        figures["word"] > 95 > figures["baselines"]["most_frequent_form"]["word"] > figures["baselines"]["copy"]["word"]
    )
    assert Inflector.load(model).agree("у я нет лампа .") == "У меня нет лампы."
    with pytest.raises(ConcordeError, match="train chatbot"):
        Chatbot.load(model)


def test_a_chatbot_learns_its_dialogues_and_no_obscenity(tmp_path, caplog):
    corpus, recipe = write_toy(tmp_path, "chatbot", epochs=25)
    with corpus.open("a") as more:
        more.write("\n" + json.dumps({"turns": ["ты кто", "Отвали, мудак."]}))
    with caplog.at_level(logging.INFO, "concorde"):
        model = concorde.train("chatbot", [corpus], tmp_path / "model", recipe=recipe)
    assert "dropped 1 obscene" in caplog.text
    shutil.rmtree(model / "checkpoints")
    chatbot = Chatbot.load(model)
    assert chatbot.reply("где моя лодка?") == "Твоя лодка на складе номер пять."
    assert len(chatbot.exemplars.exchanges) == len(DIALOGUES)
    assert concorde.evaluate("chatbot", corpus, model=model)["perplexity"] < 5


def test_a_character_model_makes_a_folder_that_answers(tmp_path):
    corpus, recipe = write_toy(tmp_path, "chatbot", epochs=20)
    model = concorde.train("chatbot", [corpus], tmp_path / "model", recipe=recipe, arch="character")
    chatbot = Chatbot.load(model)
    assert chatbot.systems == ["character"]
    assert "на складе" in chatbot.reply("где лодка")
    assert concorde.evaluate("chatbot", corpus, model=model)["perplexity"] < 3
    with pytest.raises(ConcordeError, match="no system 'paper'"):
        chatbot.answer(["привет"], system="paper")


def test_an_interrupted_run_resumes_where_it_was(tmp_path, monkeypatch, caplog):
    corpus, recipe = write_toy(tmp_path, "agreement", epochs=2)
    calls, loss = iter(range(10**6)), ChoosingTask.loss

    def interrupted(task, examples, device):
        if task.network.training and next(calls) == 5:
            raise KeyboardInterrupt
        return loss(task, examples, device)

    monkeypatch.setattr(loop, "CHECK_SECONDS", 0)
    monkeypatch.setattr(ChoosingTask, "loss", interrupted)
    with pytest.raises(KeyboardInterrupt):
        concorde.train("agreement", [corpus], tmp_path / "model", recipe=recipe)
    with caplog.at_level(logging.INFO, "concorde"):
        concorde.train("agreement", [corpus], tmp_path / "model", recipe=recipe)
    assert "Resuming after 5 steps" in caplog.text
    assert "step 6 " in caplog.text


def test_training_stops_at_its_minutes(tmp_path, caplog):
    corpus, recipe = write_toy(tmp_path, "agreement", epochs=10**9)
    with caplog.at_level(logging.INFO, "concorde"):
        concorde.train("agreement", [corpus], tmp_path / "model", recipe=recipe, minutes=0.005)
    assert "100%  0.0 min" in caplog.text


def test_starting_from_the_shipped_model_keeps_what_it_knew_and_leaves_it_alone(tmp_path):
    corpus, _ = write_toy(tmp_path, "agreement")
    before = ModelFolder.open().version
    model = concorde.train("agreement", [corpus], tmp_path / "model", start="ru", minutes=0.001)
    assert Inflector.load(model).agree("два заяц") == "Два зайца"
    assert ModelFolder.open().version == before


def test_ranking_is_refitted_to_labels(tmp_path, chatbot):
    model = shutil.copytree(SHIPPED / "ru", tmp_path / "model")
    messages = [turns[0] for turns in DIALOGUES]
    with (labels := tmp_path / "labels.jsonl").open("w") as file:
        for message, ranked in zip(
            messages, chatbot.rank(list(map(chatbot.reader.read, messages)), exhaustive=True), strict=True
        ):
            texts = chatbot.wording.texts([one.proposal for one in ranked])
            contrary = {text: 2 * (place >= len(texts) / 2) for place, text in enumerate(texts)}
            print(json.dumps({"message": message, "labels": contrary}), file=file)
    concorde.train("ranking", [labels], model)
    old, new = (
        [answer.candidates[0].lemmas for answer in bot.answer(messages)] for bot in (chatbot, Chatbot.load(model))
    )
    assert sum(a == b for a, b in zip(old, new, strict=True)) < len(messages) / 3


def test_the_regression_recovers_known_weights():
    chance = random.Random(0)
    rows = [{"signal": chance.gauss(3, 1), "noise": chance.gauss(0, 5)} for _ in range(3000)]
    fitted = fit_weights(rows, [1 / (1 + 2.718 ** (-2 * (row["signal"] - 3))) for row in rows])
    assert fitted.weights == pytest.approx({"signal": 2, "noise": 0}, abs=0.05)
    assert fitted.confidence({"signal": 3}) == pytest.approx(0.5, abs=0.01)


def test_accuracy_ignores_case_yo_and_punctuation():
    guesses, lines = [["ЁЖ", "спит", "?"], ["два", "заяц"]], [["еж", "спит", "."], ["два", "зайца"]]
    assert accuracy(guesses, lines) == {"word": 75, "sentence": 50}


def test_drills_are_grammatical(normalizer):
    sentences = [tuple(normalizer.tokenize(text)) for text in ("Он режет острым ножом.", "Купил две новые книги.")]
    drills = RussianDrills(normalizer, random.Random(3)).make(sentences * 20, 100)
    assert (("чем", "он", "режет", "?"), ("острым", "ножом", ".")) in drills
    assert (("каким", "ножом", "он", "режет", "?"), ("острым", ".")) in drills
    counted = [
        (int(a), noun) for _, tokens in drills for a, noun in zip(tokens, tokens[2:], strict=False) if a.isdigit()
    ]
    assert {"книги", "ножами", "ножом"} <= {noun for _, noun in counted}
    for number, noun in counted:
        ending = 0 if number // 10 % 10 == 1 else number % 10
        assert (
            noun
            in {1: "нож ножом .", 2: "книги ножа ножами ."}.get(
                2 if ending in (3, 4) else ending, "ножей ножами ."
            ).split()
        )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("talk.jsonl", '{"turns": ["привет", "Привет!"]}\n{oops', "line 2 is not JSON"),
        ("talk.jsonl", '{"text": "привет"}', 'line 1 has no list of texts under "turns"'),
        ("talk.jsonl", '{"turns": ["привет", "Привет!"]}', "Only 1 distinct"),
        ("talk.csv", "id;Вопрос\n1;привет", "needs one column of questions and one of answers"),
        ("talk.xls", "", "save a table as .xlsx"),
        ("result.json", '{"name": "Чат"}', 'has no "messages"'),
        ("result.json", '{"messages": [{"text": "при', "not whole JSON"),
        ("talk.jsonl.gz", "not gzip", "damaged"),
    ],
)
def test_a_bad_corpus_is_named_and_leaves_no_folder(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(ConcordeError, match=cause):
        concorde.train("chatbot", [tmp_path / name], tmp_path / "model")
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("[schedule]\nminuts = 1", "no setting 'minuts'"),
        ("[network]\nlayers = 0", "at least 1"),
        ("oops", "not valid TOML"),
    ],
)
def test_a_bad_recipe_is_named(tmp_path, recipe, cause):
    corpus, path = write_toy(tmp_path, "agreement")
    path.write_text(recipe)
    with pytest.raises(ConcordeError, match=cause):
        concorde.train("agreement", [corpus], tmp_path / "model", recipe=path)
