import csv
import datetime
import gzip
import json
import os
import subprocess

import openpyxl
import pytest
import xlsxwriter
from filelock import FileLock

from concorde import ConcordeError, Conversation, TableOptions, answer_table
from concorde.bot.batch import job
from tests.support.commands import refusal, run, torchrun

MESSAGES = ["Привет!", "Как тебя зовут?", "люблю котов", "Привет!", "я устал", "что посоветуешь почитать?", "Привет!"]


@pytest.fixture
def source(tmp_path):
    rows = "".join(f"00{i};{message};{i % 3}\n" for i, message in enumerate(MESSAGES))
    (path := tmp_path / "questions.csv").write_text(f"Номер;Вопрос;Чат\n{rows}", "cp1251")
    return path


def read_csv(path, delimiter=";"):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def test_the_command_keeps_every_cell_and_adds_what_was_asked_for(source, tmp_path, chatbot):
    done = run("answer", source, "-o", out := tmp_path / "out.csv", "--confidence", "--origin", "--n-best", 2)
    assert (done.returncode, done.stdout) == (0, "")
    header, *rows = read_csv(out)
    assert header == ["Номер", "Вопрос", "Чат", "answer", "confidence", "origin", "answer_2"]
    for i, (row, message) in enumerate(zip(rows, MESSAGES, strict=True)):
        assert row[:4] == [f"00{i}", message, str(i % 3), chatbot.reply(message)]
        assert 0 < float(row[4]) <= 1
        assert row[5] in ("copied", "edited", "composed")
        assert row[6] not in ("", row[3])
    assert {path.name for path in tmp_path.iterdir()} == {"questions.csv", "out.csv"}


def test_a_workbook_keeps_its_types_formulas_titles_and_other_sheets(tmp_path, chatbot):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        book.add_worksheet("Справка").write("A1", "Не трогать")
        sheet = book.add_worksheet("Данные")
        sheet.write("A1", "Обращения за май")
        sheet.write_row("A3", ["Код", "Вопрос", "Число", "Дата", "Сумма", "Заметка"])
        sheet.write_row("A5", ["007", "Привет!"])
        sheet.write("C5", 7, book.add_format({"num_format": "000"}))
        sheet.write("D5", datetime.date(2024, 5, 1), book.add_format({"num_format": "dd.mm.yyyy"}))
        sheet.write_formula("E5", "=C5*2", None, 14)
        sheet.write_string("F5", "=1+1")
    for name in ("out.xlsx", "out.csv"):
        answer_table(chatbot, tmp_path / "in.xlsx", tmp_path / name)
    book, reply = openpyxl.load_workbook(tmp_path / "out.xlsx"), chatbot.reply("Привет!")
    sheet = book["Данные"]
    assert (book["Справка"]["A1"].value, sheet["A1"].value, sheet["G3"].value) == (
        "Не трогать",
        "Обращения за май",
        "answer",
    )
    assert [cell.value for cell in sheet[5]] == [
        "007",
        "Привет!",
        7,
        datetime.datetime(2024, 5, 1),
        "=C5*2",
        "=1+1",
        reply,
    ]
    assert (sheet["C5"].number_format, sheet["E5"].data_type, sheet["F5"].data_type) == ("000", "f", "s")
    assert read_csv(tmp_path / "out.csv")[4] == ["007", "Привет!", "007", "2024-05-01", "14", "'=1+1", reply]


def test_no_text_becomes_a_formula(tmp_path, chatbot):
    cells = ["=1+1", "@SUM(A1)", "+7 (999) 123", "-2+3", "-5", "+3,5", "<r>жирно</r>", "http://example.com"]
    (path := tmp_path / "in.tsv").write_text(
        "note\tquestion\n" + "".join(f"{cell}\tпривет\n" for cell in cells), "utf-8"
    )
    for name in ("out.csv", "out.xlsx"):
        answer_table(chatbot, path, tmp_path / name, TableOptions(separator=","))
    assert [row[0] for row in read_csv(tmp_path / "out.csv", ",")[1:]] == [f"'{cell}" for cell in cells[:4]] + cells[4:]
    column = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in column] == [(cell, "s") for cell in cells]


def test_jsonl_keeps_its_values_and_its_bad_lines(tmp_path, chatbot, caplog):
    first, last = {"id": 10**20, "question": "привет", "tags": [1, {"a": None}], "x": None}, {"question": "пока"}
    text = f'{json.dumps(first)}\n{{oops\n{{"id": 3}}\n{json.dumps(last)}\n'
    (path := tmp_path / "in.jsonl.gz").write_bytes(gzip.compress(text.encode()))
    assert answer_table(chatbot, path, out := tmp_path / "out.jsonl.gz") == 2
    assert list(map(json.loads, gzip.decompress(out.read_bytes()).splitlines())) == [
        first | {"answer": chatbot.reply("привет")},
        {"unreadable": "{oops", "answer": ""},
        {"id": 3, "answer": ""},
        last | {"answer": chatbot.reply("пока")},
    ]
    assert "Row 2 is not JSON" in caplog.text
    assert "Row 3 has no question" in caplog.text


def test_a_row_with_too_many_cells_is_reported_and_loses_none(tmp_path, chatbot, caplog):
    (path := tmp_path / "in.csv").write_text("id,question\n1,да, конечно\n2,привет\n", "utf-8")
    answer_table(chatbot, path, out := tmp_path / "out.csv")
    assert read_csv(out, ",")[1:] == [["1", "да", " конечно", ""], ["2", "привет", "", chatbot.reply("привет")]]
    assert "Row 2 has 3 cells" in caplog.text


@pytest.mark.parametrize(
    ("old", "header"), [("", ["question", "answer"]), ("было", ["question", "answer", "concorde_answer"])]
)
def test_an_answer_column_is_filled_only_if_it_is_empty(tmp_path, chatbot, old, header):
    (path := tmp_path / "in.csv").write_text(f"question;answer\nпривет;{old}\n", "utf-8")
    answer_table(chatbot, path, out := tmp_path / "out.csv")
    assert read_csv(out) == [header, ["привет", *filter(None, [old]), chatbot.reply("привет")]]


def test_lines_give_lines(tmp_path, chatbot):
    (path := tmp_path / "in.txt").write_text("привет\n\nпока\n", "utf-8")
    answer_table(chatbot, path, out := tmp_path / "out.txt")
    assert out.read_text("utf-8") == f"{chatbot.reply('привет')}\n\n{chatbot.reply('пока')}\n"


def test_rows_of_one_conversation_are_answered_as_a_chat(source, tmp_path, chatbot):
    answer_table(chatbot, source, out := tmp_path / "out.csv", TableOptions(conversation="чат"))
    chats = [Conversation(chatbot) for _ in range(3)]
    replies = [row[3] for row in read_csv(out)[1:]]
    assert replies == [chats[i % 3].say(message).reply for i, message in enumerate(MESSAGES)]
    assert replies[0] != replies[3]


@pytest.mark.parametrize("name", ["out.csv.gz", "out.xlsx"])
def test_an_interrupted_run_resumes_to_the_same_bytes(source, tmp_path, chatbot, monkeypatch, name):
    monkeypatch.setattr(chatbot, "batch_size", 1)
    options, out, asked, answer = TableOptions(conversation="Чат", confidence=True), tmp_path / name, [], chatbot.answer
    answer_table(chatbot, source, whole := tmp_path / f"whole.{name}", options)

    def interrupted(messages, *arguments, **settings):
        asked.extend(messages)
        if len(asked) == 6:
            raise KeyboardInterrupt
        return answer(messages, *arguments, **settings)

    monkeypatch.setattr(chatbot, "answer", interrupted)
    with pytest.raises(KeyboardInterrupt):
        answer_table(chatbot, source, out, options)
    assert not out.exists()
    with (tmp_path / f"{name}.resume").open("ab") as journal:
        journal.write(b'[["cut short')
    answer_table(chatbot, source, out, options)
    assert asked[6:] == MESSAGES[4:]
    assert out.read_bytes() == whole.read_bytes()


def test_the_journal_of_another_input_is_not_used(source, tmp_path, chatbot, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(job, "write_table", lambda *arguments: 1 / 0)
        answer_table(chatbot, source, out := tmp_path / "out.csv")
    source.write_text("question\nпока\n", "utf-8")
    answer_table(chatbot, source, out)
    assert read_csv(out)[1] == ["пока", chatbot.reply("пока")]


def test_the_input_is_never_overwritten_and_two_runs_never_share_an_output(source, tmp_path, chatbot):
    os.link(source, twin := tmp_path / "twin.csv")
    with pytest.raises(ConcordeError, match="input itself"):
        answer_table(chatbot, source, twin)
    with FileLock(tmp_path / "out.csv.lock"), pytest.raises(ConcordeError, match="Another run"):
        answer_table(chatbot, source, tmp_path / "out.csv")


def test_a_cell_too_long_for_excel_is_refused_before_any_work(tmp_path, chatbot):
    (path := tmp_path / "in.txt").write_text("да " * 20_000, "utf-8")
    with pytest.raises(ConcordeError, match="32,767"):
        answer_table(chatbot, path, tmp_path / "out.xlsx")


def test_a_table_needs_an_output(source):
    assert "-o answers.csv" in refusal("answer", source)


def test_two_processes_give_what_one_does(source, tmp_path, chatbot):
    answer_table(chatbot, source, one := tmp_path / "one.csv", TableOptions(conversation="Чат"))
    subprocess.run(
        torchrun("answer", source, "-o", two := tmp_path / "two.csv", "--conversation", "Чат"), check=True, timeout=200
    )
    assert two.read_bytes() == one.read_bytes()
