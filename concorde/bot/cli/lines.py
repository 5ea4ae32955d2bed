"""The line commands: one line out for each line in, in order, and a blank line stays blank."""

import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from concorde.bot.cli.options import Address, Device, Input, Lang, ListenerGender, Model, SpeakerGender, Tense, Words
from concorde.bot.output import json_line, one_line
from concorde.pipeline.style.base import Style

if TYPE_CHECKING:
    from concorde.pipeline.agreement.inflector import Reading
    from concorde.pipeline.answers import Answer


def normalize(
    file: Input = None,
    lang: Lang = "ru",
    model: Model = None,
    device: Annotated[str, typer.Option(hidden=True)] = "auto",  # every command takes it; this one runs no network
) -> None:
    """Turn each line into lemmas, with spaces between the tokens."""
    from concorde.normalizer import get_normalizer

    if model is None:
        normalizer = get_normalizer(lang)
    else:
        from concorde.pipeline.folder import ModelFolder
        from concorde.pipeline.lexicon import open_lexicon

        normalizer = open_lexicon(ModelFolder.open(model))
    map_lines(
        file, normalizer.lang, lambda lines: [" ".join(normalizer.normalize(line)) for line in lines], 1024, forks=True
    )


def agree(
    file: Input = None,
    n_best: Annotated[
        int | None, typer.Option(metavar="N", help="Print a JSON list of the N likeliest readings, with probabilities.")
    ] = None,
    speaker_gender: SpeakerGender = None,
    listener_gender: ListenerGender = None,
    address: Address = None,
    tense: Tense = None,
    words: Words = None,
    lang: Lang = "ru",
    model: Model = None,
    device: Device = "auto",
) -> None:
    """Inflect each line of lemmas, or only its {braced} words. A line may start with a question and a TAB."""
    from concorde.pipeline.agreement.inflector import Inflector
    from concorde.pipeline.devices import batch_scale, device_of

    style = Style.parse(speaker_gender, listener_gender, address, tense)
    inflector = Inflector.load(model, lang=lang, device=device, words=words)

    def texts(lines: Sequence[str]) -> list[str]:
        fields = [line.rstrip("\t").rpartition("\t") for line in lines]
        if n_best is not None:
            return [_as_json(inflector.readings(text, question, n_best, style=style)) for question, _, text in fields]
        return inflector.agree_batch(
            [text for _, _, text in fields], [question for question, _, _ in fields], style=style
        )

    map_lines(file, inflector.normalizer.lang, texts, 2048 * batch_scale(device_of(inflector.model.network)))


def predict(
    file: Input = None,
    n_best: Annotated[int, typer.Option(metavar="N", help="How many forms to give.")] = 5,
    words: Words = None,
    lang: Lang = "ru",
    model: Model = None,
    device: Device = "auto",
) -> None:
    """A line is the words typed so far and then a lemma; print a JSON list of its likeliest forms."""
    from concorde.pipeline.agreement.inflector import Inflector

    inflector = Inflector.load(model, lang=lang, device=device, words=words)

    def forms(line: str) -> str:
        *typed, lemma = line.rsplit(maxsplit=1)
        return _as_json(inflector.predict("".join(typed), lemma.strip(), n=n_best))

    map_lines(file, inflector.normalizer.lang, lambda lines: list(map(forms, lines)), 1)


def _as_json(readings: Sequence["Reading"]) -> str:
    return json_line([reading._asdict() for reading in readings])


def as_line(found: "Answer", explain: bool) -> str:
    """An answer as one line of output."""
    return json_line(found.to_dict()) if explain else one_line(found.reply)


def map_lines(
    file: Path | None,
    lang: str,
    convert: Callable[[Sequence[str]], Iterable[str]],
    at_once: int,
    *,
    forks: bool = False,
) -> None:
    """Print what `convert` makes of the lines that aren't blank, a batch at a time; typed lines go one by one."""
    from concorde.bot.forking import map_on_all_cores
    from concorde.pipeline.files.lines import read_lines

    def text(batch: list[str]) -> str:
        results = iter(convert([line for line in batch if line.strip()]))
        return "\n".join(next(results) if line.strip() else "" for line in batch)

    file = None if file == Path("-") else file
    lines, is_typed = read_lines(file, lang), file is None and sys.stdin.isatty()
    batches = iter(lambda: list(islice(lines, 1 if is_typed else at_once)), [])
    for output in map_on_all_cores(text, batches) if forks and not is_typed else map(text, batches):
        print(output, flush=True)
