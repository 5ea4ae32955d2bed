"""A study's inputs: its questions, each system's answers, and the check pairs."""

import logging
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from concorde.bot.storage.database import storable
from concorde.bot.study.blinding import blind
from concorde.normalizer import ConcordeError
from concorde.pipeline.answers import SYSTEMS
from concorde.pipeline.files.lines import extension, read_lines
from concorde.pipeline.files.table import TABLES, Table

if TYPE_CHECKING:
    from concorde.pipeline.chatbot import Chatbot

log = logging.getLogger(__name__)

MOST_PAIRS = 100_000


class Entrant(NamedTuple):
    """A system with its frozen answers, one a question."""

    label: str
    source: str
    answers: list[str]


class Check(NamedTuple):
    """A pair whose right vote is known."""

    question: str
    better: str
    worse: str


def gather(
    questions_file: Path, specs: Sequence[str], *, model: Path | None, lang: str, device: str
) -> tuple[list[str], list[Entrant]]:
    """The questions, and the answers of each `LABEL=SOURCE`: a system's name, a model folder or a file."""
    sources = _parse(specs)
    lines = _read_texts(questions_file, lang, "question")
    if not (questions := list(filter(None, lines))):
        raise ConcordeError(f"{questions_file} has no questions; write one on each line.")
    if (count := len(questions) * len(sources) * (len(sources) - 1) // 2) > MOST_PAIRS:
        raise ConcordeError(
            f"That makes {count:,} pairs, and a study holds {MOST_PAIRS:,}; use fewer questions or systems."
        )
    # Files first: a mistake in one should be reported before any model is run.
    entrants = {
        label: Entrant(label, f"file {Path(source).name}", _read_answers(Path(source), lines, lang))
        for label, source in sources.items()
        if source not in SYSTEMS and not Path(source).is_dir()
    }

    @cache
    def load(folder: Path | None) -> "Chatbot":
        from concorde.pipeline.chatbot import Chatbot

        return Chatbot.load(folder, lang=lang, device=device)

    for label, source in sources.items():
        if label not in entrants:
            named = next((name for name in SYSTEMS if name == source), None)
            chatbot = load(model if named else Path(source))
            log.info("Answering %d questions with %s.", len(questions), source)
            answers = [storable(answer.reply) for answer in chatbot.answer(questions, system=named)]
            entrants[label] = Entrant(label, f"{named or chatbot.systems[0]}, model {chatbot.version}", answers)
    return questions, [entrants[label] for label in sources]


def read_checks(path: Path, lang: str) -> list[Check]:
    """One check a line: the question, the better answer and the worse one, between TABs."""
    checks = []
    for number, line in enumerate(read_lines(path, lang), 1):
        if not line.strip():
            continue
        fields = [storable(field).strip() for field in line.strip().split("\t")]
        if len(fields) != len(Check._fields) or blind(fields[1]) == blind(fields[2]):
            raise ConcordeError(
                f"{path}, line {number} is not a check; write question TAB better answer TAB worse answer."
            )
        checks.append(Check(*fields))
    return checks


def _parse(specs: Sequence[str]) -> dict[str, str]:
    sources: dict[str, str] = {}
    for spec in specs:
        label, _, source = (part.strip() for part in (spec if "=" in spec else f"{spec}={spec}").partition("="))
        if not label or label in sources:
            raise ConcordeError(f"--system {spec} needs a label of its own; write LABEL=SOURCE, each label once.")
        if source not in SYSTEMS and not (source and Path(source).expanduser().exists()):
            raise ConcordeError(
                f"--system {spec}: {source!r} is not a file, a model folder or one of: {', '.join(SYSTEMS)}."
            )
        sources[label] = source if source in SYSTEMS else str(Path(source).expanduser().absolute())
    if len(sources) < 2:
        raise ConcordeError("A study compares at least two systems; give --system LABEL=SOURCE for each.")
    return sources


def _read_texts(path: Path, lang: str, role: str) -> list[str]:
    """A file's lines, or a table's column of questions or of answers."""
    if extension(path) not in (*TABLES, ".json"):  # which `Table.open` refuses by name
        return [storable(line).strip() for line in read_lines(path, lang)]
    table = Table.open(path, lang)
    if len(found := table.called(f"concorde_{role}") or table.named_for(role) or table.text_columns()) != 1:
        raise ConcordeError(f"{path} has no clear {role} column; call one {role}. Its columns: {table.listing()}.")
    return [storable(row.text(found[0])) for row in table.rows() if table.is_data(row)]


def _read_answers(path: Path, question_lines: Sequence[str], lang: str) -> list[str]:
    """The answers that go with the questions. Blank lines are padding, or else a system's silence."""
    lines, count = _read_texts(path, lang, "answer"), sum(map(bool, question_lines))
    if len(given := list(filter(None, lines))) == count:
        return given
    while len(lines) > len(question_lines) and not lines[-1]:
        lines.pop()
    beside = list(zip(question_lines, lines, strict=False))
    if (
        len(lines) <= len(question_lines)
        and len(answers := [a for q, a in beside if q]) == count
        and all(q or not a for q, a in beside)
    ):
        return answers
    raise ConcordeError(f"{path} has {len(given)} answers for {count} questions; give one line for each, in order.")
