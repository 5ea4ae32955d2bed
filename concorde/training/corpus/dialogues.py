"""Dialogues from a file of any kind that `train` reads. Any but a workbook may be gzipped."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from concorde.normalizer import ConcordeError
from concorde.pipeline.files.header import column_key
from concorde.pipeline.files.lines import extension, read_lines
from concorde.pipeline.files.table import TABLES, Table, column_names
from concorde.pipeline.files.text_grids import json_records
from concorde.training.corpus.base import Dialogue, ReadOptions
from concorde.training.corpus.subtitles import read_line_file, read_srt
from concorde.training.corpus.telegram_export import read_telegram_export

_NOT_TEXT = (".xls", ".ods", ".doc", ".docx", ".pdf", ".zip", ".html", ".parquet")
_IS_USER = {"user": True, "human": True, "assistant": False, "bot": False, "model": False}


def is_dialogue_file(path: Path) -> bool:
    """Whether a file's name says that it holds dialogues. Plain lines may as well be unrelated sentences."""
    return extension(path) in (*TABLES, ".json", ".srt")


def read_dialogues(path: Path, lang: str, options: ReadOptions | None = None) -> Iterator[Dialogue]:
    """The file's name says what it is; one of no known kind holds a turn a line."""
    kind, options = extension(path), options or ReadOptions()
    if kind in _NOT_TEXT:
        raise ConcordeError(f"Can't read {path}; save a table as .xlsx or .csv, and export a chat as JSON.")
    if kind == ".jsonl":
        return (
            one
            for place, record in read_records(path, lang)
            for one in _from_record(record, path, place, lang, options)
        )
    if kind == ".json":
        return read_telegram_export(path, options.speaker)
    if kind == ".srt":
        return read_srt(path, lang)
    if kind in (*TABLES, ".txt"):
        table = Table.open(path, lang, column=options.column, sheet=options.sheet)
        if table.grid.names is None:
            return _from_table(table, options)
    return read_line_file(path, lang)


def read_texts(path: Path, lang: str, options: ReadOptions | None = None) -> Iterator[list[str]]:
    """The turns of each dialogue, or each line of a plain file on its own."""
    if is_dialogue_file(path):
        return (dialogue.turns for dialogue in read_dialogues(path, lang, options))
    return ([line] for line in read_lines(path, lang) if line.strip())


def read_records(path: Path, lang: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The JSON object on each line, after its place in the file."""
    for number, record, fault in json_records(path, lang):
        if fault:
            raise ConcordeError(f"{path}, line {number} {fault}; write one {{...}} on each line, in UTF-8.")
        yield f"line {number}", record


def _from_table(table: Table, options: ReadOptions) -> Iterator[Dialogue]:
    """Columns without known names will do if just two hold text: the questions come first."""
    questions = table.called(options.column) if options.column else table.named_for("question")
    answers = table.called(options.answer_column) if options.answer_column else table.named_for("answer")
    questions = [i for i in questions if i not in answers] or questions
    spare = [i for i in table.text_columns() if i not in questions + answers]
    if len(spare) == (not questions) + (not answers):
        questions = questions if questions or options.column else spare[:1]
        answers = answers if answers or options.answer_column else spare[-1:]
    if len(questions) != 1 or len(answers) != 1 or questions == answers:
        raise ConcordeError(
            f"{table.path} needs one column of questions and one of answers; "
            f"name them with --column and --answer-column. Its columns: {table.listing()}."
        )
    for row in filter(table.is_data, table.rows()):
        yield _exchange(row.text(questions[0]), row.text(answers[0]), f"row {row.number}", row.fault and "damaged")


def _exchange(question: str, answer: str, place: str, fault: str | None = None) -> Dialogue:
    fault = fault or (None if question and answer else f"with no {'answer' if question else 'question'}")
    return Dialogue([] if fault else [question, answer], place=place, fault=fault)


def _from_record(record: dict[str, Any], path: Path, place: str, lang: str, options: ReadOptions) -> Iterator[Dialogue]:
    if _are(record.get("turns"), str):
        turns = record["turns"]
        # An exported log may hold a reply that its user rated down. It is no model for anything.
        if record.get("feedback") == "down":
            yield Dialogue([], fault="rated down")
            turns = turns[:-1]
        yield Dialogue(turns, place=place)
        return
    if _are(record.get("messages"), dict):
        yield Dialogue(_from_messages(record["messages"]), place=place)
        return
    fields = {column_key(key): "" if value is None else str(value).strip() for key, value in record.items()}
    question, answer = (
        next(
            (fields[name] for name in ([column_key(given)] if given else column_names(role, lang)) if name in fields),
            None,
        )
        for role, given in (("question", options.column), ("answer", options.answer_column))
    )
    if question is None or answer is None or not _are(rewordings := record.get("rewordings", []), str):
        raise ConcordeError(
            f'{path}, {place} has no list of texts under "turns", no "messages", and no "question" and "answer"; '
            f'write {{"turns": ["...", "..."]}}.'
        )
    yield from (_exchange(wording, answer, place) for wording in (question, *rewordings))


def _are(values: Any, kind: type) -> bool:
    return isinstance(values, list) and all(isinstance(value, kind) for value in values)


def _from_messages(messages: list[dict[str, Any]]) -> list[str]:
    """The user's and the assistant's turns, the user's first. System prompts and tool calls are passed over."""
    turns: list[str] = []
    for message in messages:
        is_user, content = _IS_USER.get(str(message.get("role")).lower()), message.get("content")
        if _are(content, dict):
            content = " ".join(str(part.get("text", "")) for part in content or ())
        if is_user is None or not isinstance(content, str) or not content.strip():
            continue
        if is_user == (len(turns) % 2 == 0):
            turns.append(content)
        elif turns:
            turns[-1] += f" {content}"
    return turns
