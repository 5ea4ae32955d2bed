"""The database, on SQLite and on PostgreSQL."""

import json
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from concorde import Answer, ConcordeError, Style, Turn
from concorde.bot.storage import log
from concorde.bot.storage.database import VERSION_TABLE, Database
from concorde.bot.storage.inbox import Inbox, Job
from concorde.bot.storage.tables import leases, metadata, now
from concorde.training.corpus.preparation import read_pairs
from tests.support.commands import lines, refusal, run

BIG = -1_001_234_567_890


def job(update_id=1, chat_id=BIG, user_id=2**40, **fields):
    return Job(7, update_id, chat_id, 0, user_id, "text", **fields)


def record(database, message, reply="Ответ.", **fields):
    return database.transact(log.record, job(**fields), Answer(message, (), (), reply, "copied", 1.0), "ru-test")


def test_the_migrations_make_the_schema_that_the_code_uses(database):
    with database.reading() as connection:
        assert (
            compare_metadata(MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE}), metadata)
            == []
        )


def test_a_database_of_the_first_schema_is_upgraded_whole(any_database_url, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(command, "upgrade", lambda config, _, upgrade=command.upgrade: upgrade(config, "0001"))
        with Database(any_database_url) as database:
            record(database, "привет")
            assert "studies" not in sa.inspect(database.engine).get_table_names()
    with Database(any_database_url) as database:
        assert "studies" in sa.inspect(database.engine).get_table_names()
        assert [one["turns"] for one in log.export(database)] == [["привет", "Ответ."]]


def test_several_processes_may_create_the_schema_at_once(any_database_url):
    if any_database_url.startswith("sqlite"):
        sa.create_engine(any_database_url, poolclass=sa.NullPool).connect().close()
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: run("log", "export", "--db", any_database_url), range(3)))
    assert [(done.returncode, done.stderr) for done in results] == [(0, "")] * 3


def test_a_database_from_a_newer_release_is_refused(database, any_database_url):
    database.transact(lambda connection: connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
    with pytest.raises(ConcordeError, match="newer Concorde"):
        Database(any_database_url)


def test_the_default_file_is_in_the_data_folder_for_its_owner_alone(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda name: tmp_path / "data" / name)
    with Database() as database:
        record(database, "секрет")
        modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in (tmp_path / "data" / "concorde").iterdir()}
    assert modes == {"concorde.db": 0o600, "concorde.db-wal": 0o600, "concorde.db-shm": 0o600}


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("bot.db", "not a database URL"),
        ("mysql://host/name", "not supported"),
        ("sqlite://", "in memory"),
        ("postgresql://owner:hunter2@/name?host=/nowhere", "Can't use the database"),
    ],
)
def test_a_bad_url_is_named_without_its_password(url, cause):
    with pytest.raises(ConcordeError, match=cause) as refused:
        Database(url)
    assert "hunter2" not in str(refused.value)


def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    (path := tmp_path / "notes.txt").write_text("заметки " * 100)
    with pytest.raises(ConcordeError, match="not a database"):
        Database(f"sqlite:///{path}")
    assert path.read_text() == "заметки " * 100


def test_jobs_come_in_order_once_each_and_to_one_holder(database):
    mine, theirs = Inbox(7), Inbox(7)
    database.transact(mine.add, [(str(i), job(i)) for i in (2, 1, 2)])
    assert database.transact(theirs.tend, []) == [BIG]
    first = database.transact(mine.next_job, BIG)
    assert first.update_id == 1
    assert database.transact(theirs.next_job, BIG) is None
    assert database.transact(theirs.tend, []) == []
    assert database.transact(Inbox(8).next_job, BIG) is None
    database.transact(mine.remove, first)
    database.transact(mine.add, [("1", job(1))])
    assert database.transact(mine.next_job, BIG).update_id == 2


def test_an_expired_lease_passes_on_with_the_decided_answer(database):
    dead, alive = Inbox(7), Inbox(7)
    database.transact(dead.add, [("1", job())])
    database.transact(dead.decide, database.transact(dead.next_job, BIG), {"text": "Привет!"})
    database.transact(
        lambda connection: connection.execute(leases.update().values(expires_at=now() - timedelta(seconds=1)))
    )
    assert database.transact(alive.next_job, BIG).outgoing == {"text": "Привет!"}
    assert not database.transact(alive.is_undecided, job())


def test_history_is_per_user_and_ends_at_reset(database):
    for message in ("раз", "два", "три"):
        record(database, message)
    record(database, "чужое", user_id=5)
    assert database.transact(log.history, job(), 2) == [Turn("два", "Ответ.", Style()), Turn("три", "Ответ.", Style())]
    database.transact(log.reset, job())
    assert database.transact(log.history, job(), 2) == []
    assert len(list(log.export(database))) == 4


def test_an_erased_replys_button_never_rates_a_later_one(database):
    erased = record(database, "раз")
    database.transact(log.forget, job())
    record(database, "два")
    assert not database.transact(log.record_feedback, job(), erased, 1)


def test_export_is_read_by_train_which_skips_bad_and_stock_replies(database, any_database_url, tmp_path, chatbot):
    liked = record(database, "как дела\nу тебя", "Хорошо!")
    disliked = record(database, "кто ты", "Не твоё дело.")
    record(database, "", chatbot.reply(""))
    record(database, "hello world", chatbot.reply("hello world"))
    database.transact(log.record_feedback, job(), liked, 1)
    database.transact(log.record_feedback, job(), disliked, -1)
    lines("log", "export", "--db", any_database_url, "-o", out := tmp_path / "log.jsonl")
    records = list(map(json.loads, out.read_text().splitlines()))
    assert [one["feedback"] for one in records] == ["up", "down", None, None]
    assert str(2**40) not in out.read_text()
    assert stat.S_IMODE(out.stat().st_mode) == 0o600
    assert [pair.exchange.reply for pair in read_pairs(out, "ru")] == ["Хорошо!"]
    assert list(map(json.loads, lines("log", "export", "--db", any_database_url, "--liked"))) == records[:1]


def test_prune_drops_only_old_rows(database, any_database_url):
    record(database, "старое", received_at=now() - timedelta(days=30, minutes=5))
    record(database, "новое", received_at=now() - timedelta(days=29, hours=23))
    assert "erased: 1" in run("log", "prune", "--days", 30, CONCORDE_DB=any_database_url).stderr
    assert [one["turns"][0] for one in log.export(database)] == ["новое"]


def test_log_commands_make_no_database_and_overwrite_none(tmp_path, sqlite_url):
    assert "no database" in refusal("log", "export", "--db", sqlite_url)
    Database(sqlite_url).close()
    assert "database itself" in refusal("log", "export", "--db", sqlite_url, "-o", tmp_path / "concorde.db")
    assert "--days" in refusal("log", "prune", "--db", sqlite_url)
