"""A lexicon from a plain list of `lemma TAB form`, which is all that a new language needs."""

import gzip
from collections.abc import Iterable, Iterator

import regex

from concorde.normalizer.analysing import AnalysingNormalizer, Analysis
from concorde.normalizer.errors import ConcordeError
from concorde.normalizer.homonyms import Homonyms
from concorde.normalizer.tokens import clean

MOST_PAIRS = 10_000_000
_SEPARATOR = regex.compile(r"\s*[\t;,]\s*|\s+")
_HEADER = ["lemma", "form"]


def pack_list(lines: Iterable[str], name: str) -> bytes:
    """A list, checked and gzipped, as a model folder stores it."""
    return gzip.compress("".join(f"{lemma}\t{form}\n" for lemma, form in _pairs(lines, name)).encode(), 6, mtime=0)


def _pairs(lines: Iterable[str], name: str) -> Iterator[tuple[str, str]]:
    """Each lemma and form. Further columns, comments and entries of several words are passed over."""
    count = 0
    for number, line in enumerate(lines, 1):
        cells = clean(line).split("\t") if "\t" in line else _SEPARATOR.split(clean(line).strip())
        cells = [cell.strip(' "') for cell in cells][:2]
        if not any(cells) or cells[0].startswith("#") or (not count and list(map(str.lower, cells)) == _HEADER):
            continue
        if len(cells) < 2 or not all(cells):
            raise ConcordeError(f"{name}, line {number} is not an entry; write a lemma, a TAB and one of its forms.")
        if (count := count + 1) > MOST_PAIRS:
            raise ConcordeError(f"{name} has over {MOST_PAIRS:,} entries; leave out the rarest lemmas.")
        if " " not in cells[0] + cells[1]:
            yield cells[0], cells[1]
    if not count:
        raise ConcordeError(f"{name} has no entry; write a lemma, a TAB and one of its forms on each line.")


class ListedNormalizer(AnalysingNormalizer):
    """A word that is a lemma is read as that, and any other as the first lemma that lists it."""

    spelling = regex.compile(r"\p{L}[\p{L}\p{M}'’-]{0,60}")

    def __init__(self, lang: str, packed: bytes) -> None:
        super().__init__(Homonyms())
        self.lang, self._forms, self._lemmas = lang, dict[str, list[str]](), dict[str, str]()
        for line in gzip.decompress(packed).decode().split("\n")[:-1]:
            lemma, form = line.split("\t")
            self._forms.setdefault(key := lemma.lower(), []).append(form := form.lower())
            self._lemmas.setdefault(form, lemma)
            if self._lemmas.get(key) != key:
                self._lemmas[key] = lemma

    def analyse(self, word: str) -> Iterable[Analysis]:
        lemma = self._lemmas.get(word.lower())
        return [Analysis(lemma, _tag(word.lower(), lemma.lower()))] if lemma else []

    def inflect(self, lemma: str) -> Iterable[tuple[str, str]]:
        key = lemma.lower()
        return [(form, _tag(form, key)) for form in (key, *self._forms[key])] if key in self._forms else []


def _tag(form: str, lemma: str) -> str:
    """A list has no grammar, so a form's last letters stand for it."""
    return f"{'BASE' if form == lemma else 'FORM'},-{form[-1]},--{form[-2:]}"
