"""The face of reinflection."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import torch

from concorde.normalizer import ConcordeError
from concorde.normalizer.tokens import clean, match_case
from concorde.pipeline.batching import map_batches
from concorde.pipeline.decoding import END, PADDING, Ids
from concorde.pipeline.devices import choose_device, device_of
from concorde.pipeline.folder import WEIGHTS, ModelFolder, pack_json, unpack_json
from concorde.pipeline.reinflection.copying import Copying
from concorde.pipeline.reinflection.inputs import Coded, Query, ReinflectionSettings, subtags
from concorde.pipeline.reinflection.med import Med
from concorde.pipeline.speller.alphabet import Alphabet
from concorde.pipeline.weights import pack_weights

PART, SYMBOLS = "reinflection", "symbols.json.gz"
LONGEST_FORM, MOST_SOURCES = 100, 256
BATCH_LETTERS, LONGEST_GROWTH = 8000, 24


@dataclass(frozen=True)
class Symbols:
    """What training saw, the commonest first."""

    letters: list[str]
    subtags: list[str]
    paradigms: dict[str, list[str]]
    """For each tag, the tags that come in one word with it."""


class Attended(NamedTuple):
    """A form, the symbols of each encoder's input, and for each of the form's letters and its end, a weight on each."""

    form: str
    inputs: list[list[str]]
    weights: list[list[float]]


class Reinflector:
    """Gives the form of a word that has some tag, from one or more of its other forms."""

    def __init__(self, settings: ReinflectionSettings, symbols: Symbols, lang: str) -> None:
        self.settings, self.symbols, self.lang = settings, symbols, lang
        self.letters, self.subtags = Alphabet(symbols.letters), Alphabet(symbols.subtags)
        self.network = (Med if settings.arch == "med" else Copying)(settings, len(self.letters), len(self.subtags))
        self._spellings = {name.lower(): name for name in reversed(symbols.subtags)}
        self._tag = lru_cache(10_000)(self._code_tag)

    @classmethod
    def load(cls, model: str | Path | None = None, *, lang: str = "ru", device: str = "auto") -> Self:
        """The reinflection model of a trained folder, or the shipped one of `lang`."""
        return cls.of(ModelFolder.open(model, lang), choose_device(device))

    @classmethod
    def of(cls, folder: ModelFolder, device: torch.device, part: str = PART) -> Self:
        """The model that is a part of a folder."""
        model = cls(
            folder.settings(part, ReinflectionSettings), Symbols(**unpack_json(folder.read(part, SYMBOLS))), folder.lang
        )
        folder.load_weights(part, model.network)
        model.network.to(device).eval()
        return model

    def save(self, folder: ModelFolder, part: str = PART) -> None:
        """Write this model into a folder."""
        files = {SYMBOLS: pack_json(asdict(self.symbols)), WEIGHTS: pack_weights(self.network.state_dict())}
        folder.write(part, self.settings, files)

    def reinflect(self, target: str, sources: Sequence[tuple[str, str]]) -> str:
        """The form that has the tag `target`. Each source is a tag and a form."""
        return self.reinflect_batch([Query(target, sources)])[0]

    @torch.inference_mode()
    def reinflect_batch(self, queries: Sequence[Query]) -> list[str]:
        """A form for each pair of a target tag and its sources. The search is greedy: a beam finds no better."""
        written = list(map(self._write, queries))
        coded, by_count = [self.code(query) for query, _ in written], defaultdict[int, list[int]](list)
        for i, query in enumerate(coded):
            by_count[len(query.sources)].append(i)
        forms = dict[int, str]()
        for count, places in by_count.items():
            alike, budget = [coded[i] for i in places], BATCH_LETTERS // count
            spelled = map_batches(self._spell, alike, list(map(_longest, alike)), budget, device_of(self.network))
            forms.update(zip(places, spelled, strict=True))
        return [self._restore(forms[i], query, written[i][1]) for i, query in enumerate(queries)]

    def _spell(self, queries: Sequence[Coded]) -> list[str]:
        found = self.network.decoder.spell(self.network(queries), 1, max(map(_longest, queries)) + LONGEST_GROWTH)
        return [self.letters.decode(texts[0][0]) for texts in found]

    def paradigm(self, sources: Sequence[tuple[str, str]]) -> dict[str, str]:
        """A form for every tag that training saw in one word with the sources' tags. The sources stand as given."""
        known = {frozenset(self._tag(tag)): tag for tag in self.symbols.paradigms}
        given = {known.get(frozenset(self._tag(tag)), tag): form for tag, form in sources}
        related = [set(self.symbols.paradigms[tag]) for tag in given if tag in self.symbols.paradigms]
        if not related:
            raise ConcordeError(
                "The model has seen none of these tags whole, so it can't tell which paradigm is meant."
            )
        tags = sorted(set.intersection(*related) or set.union(*related))
        return dict(zip(tags, self.reinflect_batch([Query(tag, sources) for tag in tags]), strict=True)) | given

    @torch.inference_mode()
    def attention(self, query: Query) -> Attended:
        """A form, and where the decoder looked as it wrote it."""
        plain, stand_ins = self._write(query)
        coded, names = self.code(plain), ["", "?", "<", ">"]
        memory = self.network([coded])
        (((letters, _),),) = self.network.decoder.spell(memory, 1, _longest(coded) + LONGEST_GROWTH)
        form = self._restore(self.letters.decode(letters), query, stand_ins)
        _, weights = self.network.decoder.follow(memory, [letters])
        originals = _reversed(stand_ins)
        restored = (letter.translate(originals) for letter in self.symbols.letters)
        labels = [*names, *restored, *[""] * (END + 1), *self.symbols.subtags]
        inputs = [[labels[i] for i in symbols] for symbols in self.network.layout(coded)]
        return Attended(form, inputs, weights[0][:, memory.ids[0] != PADDING].tolist())

    def knows(self, tag: str) -> bool:
        """Whether training saw all of a tag's subtags."""
        return all(name.lower() in self._spellings for name in subtags(tag))

    def code(self, query: Query) -> Coded:
        """A query as ids."""
        sources = query.sources[: self.settings.sources if self.settings.arch == "med" else None]
        return Coded(
            self._tag(query.target), [(self._tag(tag), tuple(self.letters.encode(form))) for tag, form in sources]
        )

    def _code_tag(self, tag: str) -> Ids:
        if not subtags(tag) or not self.knows(tag):
            name = next((name for name in subtags(tag) if not self.knows(name)), "")
            raise ConcordeError(
                f"Unknown subtag {name[:40]!r}; the known ones are: {', '.join(sorted(self.symbols.subtags))}."
            )
        return tuple(
            self.subtags.encode(
                name if name in self.subtags else self._spellings[name.lower()] for name in subtags(tag)
            )
        )

    def _write(self, query: Query) -> tuple[Query, dict[int, str]]:
        """A query in the model's letters. For each one that it lacks, a rare one stands in, and is copied as well."""
        target, sources = query
        if not 1 <= len(sources) <= MOST_SOURCES or not all(0 < len(form) <= LONGEST_FORM for _, form in sources):
            raise ConcordeError(f"Give 1 to {MOST_SOURCES} sources, each a form of 1 to {LONGEST_FORM} letters.")
        forms = [self._lowered(clean(form)) for _, form in sources]
        used = dict.fromkeys("".join(forms))
        strange = [letter for letter in used if letter not in self.letters]
        spare = [letter for letter in reversed(self.symbols.letters) if letter not in used] if strange else []
        if len(strange) == len(used) or len(strange) > len(spare):
            raise ConcordeError(f"The model doesn't know the letters of {sources[0][1]!r}; check --lang or --model.")
        stand_ins = {ord(letter): other for letter, other in zip(strange, spare, strict=False)}
        return Query(
            target, [(tag, form.translate(stand_ins)) for (tag, _), form in zip(sources, forms, strict=True)]
        ), stand_ins

    def _restore(self, form: str, query: Query, stand_ins: dict[int, str]) -> str:
        form, model = form.translate(_reversed(stand_ins)), query[1][0][1]
        return form if self._lowered(model) == model else match_case(form, model)

    def _lowered(self, form: str) -> str:
        """Without the capitals that the model has never seen."""
        if form.islower():
            return form
        return "".join(letter if letter in self.letters else letter.lower() for letter in form)


def _longest(query: Coded) -> int:
    return max(len(letters) for _, letters in query.sources)


def _reversed(stand_ins: dict[int, str]) -> dict[int, int]:
    """The table that turns each stand-in back into its letter."""
    return {ord(other): letter for letter, other in stand_ins.items()}
