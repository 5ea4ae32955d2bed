import gzip
import json
import os
import pty
import subprocess
import sys

import pytest

from concorde import ConcordeError
from concorde.pipeline.files.lines import read_lines
from tests.support.commands import CONCORDE, lines, refusal, run
from tests.support.toys import write_toy

TEXT = "Девочка живёт в соседнем подъезде.\n\nкак дела\n"


def test_help_loads_nothing_heavy():
    code = "import sys, concorde.bot.cli; print({'torch', 'pymorphy3', 'sqlalchemy', 'telegram'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
    assert "agree" in run("--help").stdout


def test_normalize():
    assert lines("normalize", stdin=TEXT) == ["девочка жить в соседний подъезд .", "", "как дело"]


def test_agree_takes_a_question_before_a_tab():
    assert lines("agree", stdin="два заяц\r\n \nЧем режут хлеб?\tострый нож\n\tдва заяц") == [
        "Два зайца",
        "",
        "Острым ножом",
        "Два зайца",
    ]


def test_agree_takes_templates_a_style_and_n_best():
    stdin = "У вас 5 {новый} {сообщение}  \nя рад\n"
    assert lines("agree", "--speaker-gender", "f", stdin=stdin) == ["У вас 5 новых сообщений  ", "Я рада"]
    (line,) = lines("agree", "--n-best", 2, stdin="два заяц")
    assert [one["text"] for one in json.loads(line)][:1] == ["Два зайца"]
    assert "unmatched brace" in refusal("agree", stdin="от {Анна")


def test_predict_takes_the_last_word_for_the_lemma():
    (line,) = lines("predict", "--n-best", 2, stdin="Я иду в школа")
    first, second = json.loads(line)
    assert first["text"] == "школу"
    assert first["probability"] > second["probability"]


def test_answer_treats_lines_apart_and_chat_as_one_conversation(tmp_path, chatbot):
    (file := tmp_path / "messages.txt").write_text("привет\n\nпривет\n", "utf-8")
    reply = chatbot.reply("привет")
    assert lines("answer", file) == [reply, "", reply]
    first, blank, second = lines("chat", stdin=file.read_bytes())
    assert (first, blank) == (reply, "")
    assert second != first


def test_explain_is_one_json_object_a_line():
    (line,) = run(
        "answer", "--explain", "--system", "paper", "--no-mmi", stdin="люблю\u2028котов\n"
    ).stdout.splitlines()
    explained = json.loads(line)
    assert (explained["message"], explained["lemmas"]) == ("люблю\u2028котов", ["любить", "кот"])
    assert explained["reply"]
    assert {"lemmas", "forward", "backward", "score", "origin"} <= explained["candidates"][0].keys()


def test_chat_on_a_terminal_shows_its_stages_on_request():
    ours, theirs = pty.openpty()
    with subprocess.Popen([*CONCORDE, "chat"], stdin=theirs, stdout=subprocess.PIPE, text=True) as chat:
        os.write(ours, "как тебя зовут [/bold]\n/why\n/quit\n".encode())
        screen = chat.communicate(timeout=120)[0]
    assert chat.returncode == 0
    for part in ("Конкорд", "как ты звать [ / bold ]", "backward", "copied"):
        assert part in screen


def test_train_shows_progress_and_evaluate_reads_its_folder(tmp_path):
    corpus, recipe = write_toy(tmp_path, "agreement")
    trained = run("train", "agreement", corpus, "--out", tmp_path / "model", "--recipe", recipe, "--minutes", 0.01)
    assert (trained.returncode, trained.stdout) == (0, "")
    assert "development loss" in trained.stderr
    (report,) = lines("evaluate", "agreement", corpus, "--model", tmp_path / "model", "--json")
    assert json.loads(report)["lines"] == 128


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["normalize", "nowhere.txt"], "nowhere.txt"),
        (["normalize", "--lang", "xx"], "'xx' is not built in"),
        (["agree", "--model", "nowhere"], "not a model folder"),
        (["answer", "--system", "magic"], "magic"),
        (["train", "chatbot", "talk.jsonl"], "--out"),
        (["dance"], "dance"),
    ],
)
def test_a_mistake_gets_one_line(arguments, cause):
    assert cause in refusal(*arguments)


def test_a_closed_pipe_is_no_error_worth_printing(tmp_path):
    (file := tmp_path / "long.txt").write_text(TEXT * 20_000, "utf-8")
    with subprocess.Popen([*CONCORDE, "normalize", file], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
@pytest.mark.parametrize("text", [TEXT, "да\n", "кто ты?\n"])
def test_files_are_read_as_people_save_them(tmp_path, text, encoding, ending):
    content = text.replace("\n", ending).encode(encoding)
    (tmp_path / "a.txt").write_bytes(content)
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(content))
    assert [list(read_lines(tmp_path / name, "ru")) for name in ("a.txt", "a.txt.gz")] == [text.splitlines()] * 2


def test_damaged_utf8_is_named_and_not_read_as_something_else(tmp_path):
    (file := tmp_path / "a.txt").write_bytes(TEXT.encode() + b"\xff\n" + TEXT.encode())
    with pytest.raises(ConcordeError, match="line 4"):
        list(read_lines(file, "ru"))


def test_a_long_input_is_normalized_in_order_up_to_a_damaged_line(tmp_path):
    texts = [f"Девочки {i}" if i % 7 else "" for i in range(1, 20_001)]
    (path := tmp_path / "long.txt").write_text("\n".join(texts), "utf-8")
    expected = [text.replace("Девочки", "девочка") for text in texts]
    assert lines("normalize", path) == expected
    path.write_bytes(path.read_bytes() + b"\n\xff\n")
    done = run("normalize", path)
    assert "line 20001" in done.stderr
    assert done.stdout.split("\n")[:19_000] == expected[:19_000]
