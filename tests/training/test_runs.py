"""Long runs: their order of data, their resumption, and their spread over processes."""

import csv
import logging
import subprocess
from collections import Counter
from dataclasses import replace
from itertools import islice
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import concorde
from concorde import Chatbot
from concorde.pipeline import cluster
from concorde.pipeline.folder import ModelFolder
from concorde.pipeline.generator.network import GeneratorSettings
from concorde.pipeline.settings import read_settings
from concorde.training import loop, stream
from concorde.training.checkpoint import Position
from concorde.training.recipe import Recipe, Schedule
from tests.support.commands import torchrun
from tests.support.toys import write_toy

TASK = SimpleNamespace(
    sources=[(range(20), 2.0), (range(100, 110), 0.5)],
    examples=lambda item, chance: [(item, chance.random())],
    length=lambda example: 1,
    kind=lambda example: 0,
)


def batches(position):
    return stream.training_batches(TASK, Schedule(batch_tokens=4), position)


@given(st.integers(0, 40))
def test_the_data_goes_on_from_any_batch(monkeypatch, stop):
    monkeypatch.setattr(stream, "WINDOW", 16)
    first = list(islice(batches(position := Position()), stop))
    assert first + list(islice(batches(replace(position)), 45 - stop)) == list(islice(batches(Position()), 45))


def test_processes_share_out_an_epoch(monkeypatch):
    seen = Counter()
    for rank in range(2):
        monkeypatch.setattr(cluster, "join", lambda rank=rank: cluster.Place(rank, 2))
        epoch = list(islice(batches(Position()), 6))
        assert sum(share for _, share in epoch) == pytest.approx(1)
        seen.update(item for batch, _ in epoch for item, _ in batch)
    assert sorted(seen.values()) == [1] * 5 + [2] * 20


def test_a_resumed_run_keeps_the_best_weights_and_extends_its_curve(tmp_path, monkeypatch):
    corpus, recipe = write_toy(tmp_path, "agreement", epochs=2)
    version = ModelFolder.open(
        model := concorde.train("agreement", [corpus], tmp_path / "model", recipe=recipe)
    ).version
    losses = iter([1.0])
    monkeypatch.setattr(loop.Trainer, "_development_loss", lambda trainer: next(losses, 2.0))
    concorde.train("agreement", [corpus], model, recipe=recipe)
    assert ModelFolder.open(model).version == version
    first, second = csv.DictReader((model / "curves" / "agreement.csv").read_text().splitlines())
    assert int(first["step"]) < int(second["step"])
    assert len(ElementTree.parse(model / "curves" / "agreement.svg").findall("{*}polyline")) == 2


@pytest.mark.parametrize("after", [False, True])
def test_a_kill_while_saving_leaves_the_old_part_or_the_new_one(tmp_path, monkeypatch, after):
    folder, write = ModelFolder.create(tmp_path / "model", "ru"), ModelFolder._write_manifest
    folder.write("part", {}, {"a": b"old", "b": b"old"})
    monkeypatch.setattr(ModelFolder, "_write_manifest", lambda self: (after and write(self), 1 / 0))
    with pytest.raises(ZeroDivisionError):
        folder.write("part", {}, {"a": b"new", "b": b"new"})
    assert {ModelFolder.open(folder.path).read("part", name) for name in "ab"} == {b"new" if after else b"old"}


def test_two_processes_train_one_chatbot_and_resume_it(tmp_path):
    corpus, recipe = write_toy(tmp_path, "chatbot", epochs=25)
    for _ in range(2):
        command = torchrun("train", "chatbot", corpus, "--out", tmp_path / "model", "--recipe", recipe)
        done = subprocess.run(command, capture_output=True, text=True, timeout=200)
        assert done.returncode == 0, done.stderr
    assert done.stderr.count("Resuming after") == 1
    assert concorde.evaluate("chatbot", corpus, model=tmp_path / "model")["perplexity"] < 5


@pytest.mark.parametrize("start", [None, "ru"])
def test_a_little_data_gets_advice_and_a_working_bot(tmp_path, caplog, start):
    corpus, _ = write_toy(tmp_path, "chatbot")
    with corpus.open("a", encoding="utf-8") as more:
        more.write('\n{"turns": ["Как тебя зовут?", "Я складской робот."]}')
    with caplog.at_level(logging.INFO, "concorde"):
        bot = Chatbot.load(concorde.train("chatbot", [corpus], tmp_path / "model", start=start, minutes=0.02))
    assert ("add --from ru" in caplog.text) == (start is None)
    assert bot.reply("где лодка?") == "Твоя лодка на складе номер пять."
    assert bot.reply("как тебя зовут") == "Я складской робот."
    assert ("Париж" in bot.reply("какая столица Франции?")) == (start == "ru")


def test_the_large_recipe_comes_with_the_package():
    assert read_settings(GeneratorSettings, Recipe.read("large").network, "large").width > GeneratorSettings().width
