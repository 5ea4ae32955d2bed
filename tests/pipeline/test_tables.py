"""Reading tables as people save them."""

import csv
import gzip
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from concorde import ConcordeError
from concorde.pipeline.files.table import Table

QUESTIONS = ["Привет, как дела?", 'Читал "Каштанку"; понравилось?', "две\r\nстроки"]


def questions(path, **options):
    table = Table.open(path, "ru", **options)
    column = table.column("question", options.get("column"))
    return [row.text(column) for row in table.rows() if table.is_data(row)]


def as_csv(rows, delimiter=","):
    csv.writer(text := io.StringIO(newline=""), delimiter=delimiter).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("above", [[], [["Вопросы"], []], [["Выгрузка за май", "", ""], ["Дата:", "01.05.2024", ""]]])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_every_way_of_saving_gives_the_same_questions(tmp_path, encoding, delimiter, above):
    rows = [["007", question, "город"] for question in QUESTIONS]
    text = as_csv([*above, ["Номер", " ВОПРОС ", "Откуда"], rows[0], [], ["", "", ""], *rows[1:]], delimiter)
    (path := tmp_path / "Questions.CSV.gz").write_bytes(gzip.compress(text.encode(encoding)))
    assert questions(path) == QUESTIONS


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "question\nПривет, бот\nДа, конечно\n"),
        ("a.csv", "Привет, бот\nДа, конечно\n"),
        ("a.csv", "user_input\nПривет, бот\nДа, конечно\n"),
        ("a.csv", "Список\n\nВопрос\nПривет, бот\nДа, конечно\n"),
        ("a.csv", "id;Что пишут;дата\nA-1;Привет, бот;01.02.2024\nA-2;Да, конечно;02.02.2024\n"),
        ("a.csv", 'id, фраза_1\n1,"Привет, бот"\n2,"Да, конечно"\n'),
        ("a.csv", "1;Привет, бот\n2;Да, конечно\n"),
        ("a.csv", "question_id;Вопрос клиента;тема\n1;Привет, бот;встреча\n2;Да, конечно;согласие\n"),
        ("a.csv", "text;question\nзаметка;Привет, бот\nзаметка;Да, конечно\n"),
        ("a.txt", "№\tВопрос\n1\tПривет, бот\n2\tДа, конечно\n"),
        ("a.txt", "Привет, бот\n\nДа, конечно"),
        ("a.jsonl", '{"id": 1, "said": "Привет, бот"}\n\n{"said": "Да, конечно", "id": 2}\n'),
    ],
)
def test_the_questions_are_found_by_name_or_as_the_only_text(tmp_path, name, text):
    (path := tmp_path / name).write_text(text, "utf-8")
    assert questions(path) == ["Привет, бот", "Да, конечно"]


def test_an_unclear_table_lists_its_columns_and_takes_a_name_or_a_number(tmp_path):
    (path := tmp_path / "a.csv").write_text("Кто;Что\nАнна;Привет\n", "utf-8")
    with pytest.raises(ConcordeError, match=r"--column.*'Кто', 'Что'"):
        questions(path)
    with pytest.raises(ConcordeError, match="no column 'Где'"):
        questions(path, column="Где")
    assert questions(path, column="что") == questions(path, column="2") == ["Привет"]


def test_a_stray_quote_swallows_no_rows(tmp_path):
    lines = ['"Война и мир" читал?', '"без конца', "привет", '"да"']
    (path := tmp_path / "a.tsv").write_text("id\tquestion\n" + "".join(f"1\t{line}\n" for line in lines), "utf-8")
    assert questions(path) == [*lines[:3], "да"]


@given(st.lists(st.lists(st.text('ая ,;"\t\r\n=7'), min_size=2, max_size=2), max_size=6), st.sampled_from(",;\t"))
def test_any_cells_come_back_exactly(tmp_path, rows, delimiter):
    (path := tmp_path / "a.csv").write_bytes(as_csv([["id", "Вопрос"], *rows], delimiter).encode())
    assert [[cell.text for cell in row.cells] for row in Table.open(path, "ru").rows()][1:] == rows


def test_a_workbook_is_searched_for_the_sheet_with_questions(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    book.active.append(["Как заполнять"])
    for title in ("Май", "Июнь"):
        sheet = book.create_sheet(title)
        sheet["B3"], sheet["B4"] = "Вопрос", f"Что в {title}?"
        book.save(path)
        if title == "Май":
            assert questions(path) == ["Что в Май?"]
    with pytest.raises(ConcordeError, match=r"'Май', 'Июнь'.*--sheet"):
        questions(path)
    assert questions(path, sheet="июнь") == ["Что в Июнь?"]


@pytest.mark.parametrize(
    ("name", "cause"), [("a.xlsx", "not a readable workbook"), ("a.ods", "format of"), ("a.jsonl", "No line")]
)
def test_what_is_no_table_is_refused(tmp_path, name, cause):
    (tmp_path / name).write_text("question\nпривет\n", "utf-8")
    with pytest.raises(ConcordeError, match=cause):
        questions(tmp_path / name)
