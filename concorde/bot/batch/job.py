"""One table's way: survey it, answer its rows into the journal, then write it again with the answers."""

import hashlib
import logging
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from itertools import islice
from pathlib import Path

from concorde.bot.batch.answering import Answerer, Conversations, Question, Result
from concorde.bot.batch.journal import Journal, open_journal
from concorde.bot.batch.writers import Output, write_table
from concorde.bot.output import check_writable
from concorde.normalizer import ConcordeError
from concorde.pipeline import cluster
from concorde.pipeline.answers import System
from concorde.pipeline.chatbot import Chatbot
from concorde.pipeline.files.rows import ABSENT, Cell, Row
from concorde.pipeline.files.table import Table, check_format
from concorde.pipeline.progress import progress_bar
from concorde.pipeline.style.base import FREE, Style

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TableOptions:
    """The options of `concorde answer -o`, under their names there."""

    column: str | None = None
    sheet: str | None = None
    conversation: str | None = None
    confidence: bool = False
    origin: bool = False
    n_best: int = 1
    separator: str | None = None
    system: System | None = None
    mmi: bool = True
    style: Style = FREE


@dataclass
class Survey:
    """What one pass over a table shows."""

    rows: int = 0
    questions: int = 0
    faults: int = 0
    longest: int = 0
    filled: set[int] = field(default_factory=set)
    conversations: Counter[str] = field(default_factory=Counter)


def answer_table(chatbot: Chatbot, source: str | Path, output: str | Path, options: TableOptions | None = None) -> int:
    """Write a table again with an `answer` column, and return how many of its rows were bad.

    Interrupted, it resumes. Under `torchrun`, the first process reads and writes, and all of them answer.
    """
    options = options or TableOptions()
    answerer = Answerer(chatbot, options.system, options.mmi, options.n_best, options.style)
    if not cluster.join().leads:
        answerer.assist()
        return 0
    job = Job(Path(source), Path(output), options, chatbot.lang)
    with job.source.open("rb") as file:
        identity = {"input": hashlib.file_digest(file, "sha256").hexdigest(), "model": chatbot.version}
    with open_journal(job.output, identity | asdict(options)) as journal:
        job.answer(answerer, journal)
        answerer.dismiss()
        job.write(journal)
    bad = f" {job.survey.faults:,} bad rows are kept without one." if job.survey.faults else ""
    log.info("Wrote %s with %s answers.%s", output, f"{job.survey.questions:,}", bad)
    return job.survey.faults


class Job:
    """Everything that can be refused is, before the first row is answered."""

    def __init__(self, source: Path, output: Path, options: TableOptions, lang: str) -> None:
        self.source, self.output, self.options = source, output, options
        kind = check_format(output)
        check_writable(output)
        if output.exists() and output.samefile(source):
            raise ConcordeError(f"{output} is the input itself; write the answers to another file.")
        if options.separator is not None and (len(options.separator) != 1 or options.separator in '"\r\n'):
            raise ConcordeError(f"{options.separator!r} can't separate cells; give one character, such as , or ;")
        self.table = table = Table.open(source, lang, column=options.column, sheet=options.sheet)
        self.column = table.column("question", options.column)
        self.conversation = None
        if options.conversation:
            self.conversation = table.column("conversation", options.conversation, option="--conversation")
        if table.grid.names is None:
            where = f"below row {table.header.number}" if table.header else "in every row, as there is no header"
            log.info("The questions are in column %s, %s.", table.label(self.column), where)
        self.survey = self._survey()
        self.names, self.places = self._lay_out()
        if kind == ".xlsx":
            from concorde.bot.batch.workbook import check_fits

            check_fits(output, self.survey.rows + (table.grid.names is not None), len(self.names), self.survey.longest)

    def answer(self, answerer: Answerer, journal: Journal) -> None:
        """Answer the rows that the journal lacks."""
        questions = filter(None, map(self._question, self.table.rows()))
        conversations = Conversations(self.survey.conversations)
        if journal.count:
            log.info("Resuming after %s of %s rows.", f"{journal.count:,}", f"{self.survey.questions:,}")
        for result, question in zip(journal.results(), questions, strict=False):
            conversations.record(question, Result(*result))
        with progress_bar("Answering", self.survey.questions, journal.count) as show:
            while batch := list(islice(questions, answerer.rows_at_once)):
                journal.add(conversations.answer(batch, answerer))
                show(journal.count)

    def write(self, journal: Journal) -> None:
        """Merge the input and the journal into the output."""
        texts = [self.column, self.places[0]]
        write_table(Output(self.table, self.names, self._merged(journal), texts), self.output, self.options.separator)

    def _question(self, row: Row) -> Question | None:
        if row.fault or not self.table.is_data(row) or not (message := row.text(self.column)):
            return None
        return Question(message, "" if self.conversation is None else row.text(self.conversation))

    def _survey(self) -> Survey:
        survey = Survey()
        for row in self.table.rows():
            survey.rows += 1
            survey.longest = max([survey.longest, *(len(cell.text) for cell in row.cells)])
            if row != self.table.header:
                survey.filled.update(row.filled)
            if question := self._question(row):
                survey.questions += 1
                if question.conversation:
                    survey.conversations[question.conversation] += 1
            elif self.table.is_data(row):
                survey.faults += 1
                log.warning("Row %d %s; it is kept without an answer.", row.number, row.fault or "has no question")
        return survey

    def _fields(self) -> dict[str, Callable[[Result], object]]:
        fields: dict[str, Callable[[Result], object]] = {"answer": lambda result: result.reply}
        if self.options.confidence:
            fields["confidence"] = lambda result: result.confidence
        if self.options.origin:
            fields["origin"] = lambda result: result.origin
        for i in range(self.options.n_best - 1):
            fields[f"answer_{i + 2}"] = lambda result, i=i: "".join(result.alternatives[i : i + 1])  # type: ignore[misc]
        return fields

    def _lay_out(self) -> tuple[list[str], list[int]]:
        """All the columns' names, and where each new one stands. One that the input has left empty is filled in."""
        names, places = self.table.names.copy(), []
        names += [""] * (max(self.survey.filled, default=-1) + 1 - len(names))
        for name in self._fields():
            while taken := [i for i, own in enumerate(names) if own.casefold() == name]:
                if taken[0] not in self.survey.filled:
                    break
                name = f"concorde_{name}"
            places.append(taken[0] if taken else len(names))
            names += [] if taken else [name]
        return names, places

    def _merged(self, journal: Journal) -> Iterator[Row]:
        results, fields = journal.results(), self._fields().values()
        for row in self.table.rows():
            if self._question(row):
                result = Result(*next(results))
                new = [Cell(read(result)) for read in fields]
            elif row == self.table.header:
                new = [Cell(self.names[place], bold=row.cells[self.column].bold) for place in self.places]
            elif self.table.is_data(row):
                new = [Cell("")] * len(self.places)
            else:
                yield row
                continue
            cells = (row.cells + [ABSENT] * len(self.names))[: len(self.names)]
            for place, cell in zip(self.places, new, strict=True):
                cells[place] = cell
            yield row._replace(cells=cells)
