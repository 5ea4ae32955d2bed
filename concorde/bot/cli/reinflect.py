"""`concorde reinflect`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from concorde.bot.cli.lines import map_lines
from concorde.bot.cli.options import Device, Input, Lang, Model, RowFormat
from concorde.bot.output import check_writable, json_line, open_output
from concorde.normalizer import ConcordeError

MOST_MAPS = 100


def reinflect(
    file: Input = None,
    paradigm: Annotated[
        bool, typer.Option("--paradigm", help="A line is only tags and forms; print all the word's forms as JSON.")
    ] = False,
    attention: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw where the model looked, as SVG.")
    ] = None,
    kind: RowFormat = None,
    lang: Lang = "ru",
    model: Model = None,
    device: Device = "auto",
) -> None:
    """A line is a target tag, then a source's tag and form, and any more such pairs, between TABs; print the form."""
    from concorde.pipeline.reinflection import rows
    from concorde.pipeline.reinflection.heat_map import heat_maps
    from concorde.pipeline.reinflection.reinflector import Attended, Reinflector

    if attention:
        if paradigm or attention.suffix.lower() != ".svg":
            raise ConcordeError("--attention draws single forms as SVG; name a .svg file, and leave out --paradigm.")
        check_writable(attention)
    reinflector, maps = Reinflector.load(model, lang=lang, device=device), list[Attended]()

    def forms(lines: Sequence[str]) -> list[str]:
        if paradigm:
            return [json_line(reinflector.paradigm(rows.pairs(rows.cells(line)))) for line in lines]
        queries = [rows.read_query(line, kind or rows.named_format(file)) for line in lines]
        if attention:
            if len(maps) + len(queries) > MOST_MAPS:
                raise ConcordeError(f"--attention draws at most {MOST_MAPS} lines; give it fewer.")
            maps.extend(map(reinflector.attention, queries))
        return reinflector.reinflect_batch(queries)

    map_lines(file, reinflector.lang, forms, 4096)
    if attention:
        with open_output(attention) as picture:
            picture.write(heat_maps(maps))
