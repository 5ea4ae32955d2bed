"""Film subtitles: SRT files, and files of one turn a line, as OPUS gives them."""

import re
from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import Path

import srt

from concorde.normalizer import ConcordeError
from concorde.pipeline.files.lines import read_lines
from concorde.training.corpus.base import Dialogue

SCENE_GAP = timedelta(seconds=5)
"""A line that comes this long after the last one doesn't answer it."""
TURNS_AT_ONCE = 1000
_NOT_SPEECH = re.compile(
    r"<[^<>]{0,200}>|\{\\[^{}]{0,200}\}|\[[^\[\]]{0,200}\]|^\([^()]*\)$|♪.*|^[A-ZА-ЯЁ ]{2,30}:", re.MULTILINE
)
_NEW_SPEAKER = re.compile(r"(?:^|(?<=[.!?…]) )[-–—]\s*", re.MULTILINE)


def read_srt(path: Path, lang: str) -> Iterator[Dialogue]:
    """Each scene. A sentence that runs over several subtitles is one turn."""
    try:
        cues = sorted(srt.parse("\n".join(line.strip() for line in read_lines(path, lang))))
    except (srt.SRTParseError, srt.TimestampParseError) as error:
        near = " ".join(getattr(error, "unmatched_content", "").split())[:40]
        raise ConcordeError(f"{path} is not valid SRT near {near!r}; mend it, or save it again as SRT.") from error
    turns, ended = list[str](), timedelta()
    for cue in cues:
        if turns and cue.start - ended > SCENE_GAP:
            yield Dialogue(turns, alternates=False)
            turns = []
        first, *others = _speakers(cue.content)
        if turns and first.lstrip(".… ")[:1].islower() and turns[-1][-1] not in "!?":
            turns[-1] = f"{turns[-1].rstrip('.…')} {first.lstrip('.… ')}"
        elif first:
            turns.append(first)
        turns, ended = turns + [turn for turn in others if turn], cue.end
    yield Dialogue(turns, alternates=False)


def read_line_file(path: Path, lang: str) -> Iterator[Dialogue]:
    """Each line answers the one before, and a blank line ends a dialogue. A line with TABs is a dialogue itself."""
    turns: list[str] = []
    for line in read_lines(path, lang):
        fields = _filled(line.split("\t"))
        if len(fields) == 1:
            turns += _filled(_speakers(fields[0]))
        if turns and (len(fields) != 1 or len(turns) >= TURNS_AT_ONCE):
            yield Dialogue(turns, alternates=False)
            turns = turns[-1:] if len(fields) == 1 else []
        if len(fields) > 1:
            yield Dialogue(fields)
    if turns:
        yield Dialogue(turns, alternates=False)


def _speakers(text: str) -> list[str]:
    """What comes before the first dash, which may be nothing, and then what follows each."""
    return [" ".join(part.split()) for part in _NEW_SPEAKER.split(_NOT_SPEECH.sub("", text).strip())]


def _filled(texts: Iterable[str]) -> list[str]:
    return [text for text in texts if text.strip()]
