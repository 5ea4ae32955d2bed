"""A study as its lead runs it."""

import csv
import json

import pytest

from concorde import ConcordeError
from concorde.bot.storage.database import Database
from concorde.bot.storage.tables import pairs
from concorde.bot.study import admin, rendering, sources
from concorde.bot.study.report import build_report
from concorde.bot.study.voting import Booth
from concorde.pipeline.folder import SHIPPED
from tests.support.commands import lines, refusal
from tests.support.studies import invite, make_study


@pytest.fixture
def write(tmp_path):
    def to_file(name, text, encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return tmp_path / name

    return to_file


def gather(questions, *specs):
    return sources.gather(questions, specs, model=None, lang="ru", device="cpu")


def test_answers_come_from_systems_folders_and_files_and_are_frozen(write, sqlite_url, chatbot):
    questions, theirs = (
        write("q.txt", "Как тебя зовут?\n\nкак дела\n", "cp1251"),
        write("a.txt", "Вася.\nНорм\n", "utf-16"),
    )
    systems = ["--system", "old=paper", "--system", f"new={SHIPPED / 'ru'}", "--system", f"theirs={theirs}"]
    lines("study", "create", "trial", "--questions", questions, *systems, "--forced-choice", "--db", sqlite_url)
    theirs.unlink()
    with Database(sqlite_url) as database, database.reading() as connection:
        rows = connection.execute(pairs.select().where(pairs.c.system_a == "new").order_by(pairs.c.id)).all()
        assert admin.find(connection, "trial").choices == ["left", "right"]
    assert [(row.answer_a, row.answer_b) for row in rows] == [
        (chatbot.reply("Как тебя зовут?"), "Вася."),
        (chatbot.reply("как дела"), "Норм"),
    ]
    assert "already a study" in refusal(
        "study", "create", "trial", "--questions", questions, *systems, "--db", sqlite_url
    )
    link = lines("study", "invite", "trial", "--base-url", "https://study.example/ru/", "--db", sqlite_url)[0]
    assert link.startswith("https://study.example/ru/s/")
    assert "its studies are: trial" in refusal("study", "report", "trail", "--db", sqlite_url)


@pytest.mark.parametrize(
    ("text", "answers"), [("а\nб\nв", "абв"), ("а\n\n\nб\n\nв\n\n", "абв"), ("а\n\n\nв\n", ["а", "", "в"])]
)
def test_blank_lines_are_padding_or_silence(write, text, answers):
    answered = write("a.txt", text)
    assert gather(write("q.txt", "1\n\n2\n3\n"), f"x={answered}", f"y={answered}")[1][0].answers == list(answers)


@pytest.mark.parametrize(
    ("specs", "cause"),
    [
        (["a=paper"], "at least two"),
        (["a=paper", "a=pipeline"], "label of its own"),
        (["a=paper", "b=pipelin"], "not a file, a model folder"),
        (["a=paper", "b={short}"], "1 answers for 2 questions"),
        (["a=paper", "b={table}"], "no clear answer column"),
    ],
)
def test_mistakes_are_named(write, specs, cause):
    files = {"short": write("short.txt", "да\n"), "table": write("a.csv", "кто;что\nон;да\n")}
    with pytest.raises(ConcordeError, match=cause):
        gather(write("q.txt", "раз\nдва\n"), *(spec.format(**files) for spec in specs))


def test_questions_and_answers_may_be_columns_of_a_table(write):
    table = write("a.csv", "id;Вопрос;answer\n1;раз;да\n\n2;два;нет\n")
    questions, (first, _) = gather(table, f"a={table}", f"b={table}")
    assert (questions, first.answers) == (["раз", "два"], ["да", "нет"])


def test_a_bad_check_is_named(write):
    with pytest.raises(ConcordeError, match="line 3"):
        sources.read_checks(write("checks.tsv", "а\tб\tв\n\nа\tб\n"), "ru")


def test_reports_and_exports_keep_text_as_text(sqlite, sqlite_url, tmp_path):
    make_study(sqlite, questions=8, systems=3, note="Model-labelled.")
    token, comment = invite(sqlite, "<b>[red]Анна"), '=HYPERLINK("x")\n<script>\x1b[2J'

    def judge_all(connection):
        booth, order = Booth.by_token(connection, token), ["хороший", "средний", "плохой"]
        while ballot := booth.show().ballot:
            booth.vote(
                ballot.key,
                "left" if order.index(ballot.left.split()[0]) < order.index(ballot.right.split()[0]) else "right",
                comment,
            )

    sqlite.transact(judge_all)
    report = json.loads(
        "".join(lines("study", "report", "trial", "--json", "--html", tmp_path / "r.html", "--db", sqlite_url))
    )
    assert [one["system"] for one in report["bradley_terry"]] == ["zebra", "ocelot", "walrus"]
    assert [(one["a"], one["b"], one["wins_a"]) for one in report["comparisons"]] == [
        ("zebra", "walrus", 8),
        ("zebra", "ocelot", 8),
        ("walrus", "ocelot", 0),
    ]
    assert report["comparisons"][0]["p_adjusted"] == pytest.approx(3 * 2 / 2**8)
    page = (tmp_path / "r.html").read_text()
    assert "<svg" in page
    assert "Model-labelled." in page
    assert not any(part in page for part in ("<script", "<b>[red]", "src=", "href="))
    screen = "\n".join(lines("study", "report", "trial", "--db", sqlite_url))
    assert "<b>[red]Анна" in screen
    assert "\x1b" not in screen
    for name in ("votes.csv", "votes.jsonl"):
        lines("study", "export", "trial", "-o", tmp_path / name, "--db", sqlite_url)
    assert (tmp_path / "votes.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "votes.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["comment"] for row in csv.DictReader(file)] == ["'" + comment] * 24
    votes = list(map(json.loads, (tmp_path / "votes.jsonl").read_text().splitlines()))
    assert all(vote["comment"] == comment and vote["seconds"] >= 0 and vote["left_system"] for vote in votes)


def test_a_report_before_any_vote_claims_nothing(sqlite, capsys):
    make_study(sqlite, systems=3)
    invite(sqlite)
    report = sqlite.transact(build_report, "trial")
    rendering.print_report(report)
    assert "no decided vote" in capsys.readouterr().out
    assert "no decided vote" in rendering.as_html(report)


def test_a_json_file_is_refused_rather_than_read_as_lines(write):
    answered = write("a.json", '["да"]')
    with pytest.raises(ConcordeError, match="json"):
        gather(write("q.txt", "как дела"), f"x={answered}", f"y={answered}")
