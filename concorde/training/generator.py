"""Training the generator: forward with and without an exemplar, and backward, in one network."""

import random
from collections.abc import Sequence

import torch

from concorde.pipeline.exemplars.store import Exemplars
from concorde.pipeline.folder import ModelFolder
from concorde.pipeline.generator.network import GeneratorNetwork, GeneratorSettings
from concorde.pipeline.generator.pieces import BACKGROUND, BACKWARD, FORWARD, Lemmas, Pieces
from concorde.pipeline.generator.writer import PART, Generator
from concorde.pipeline.reading import Reader
from concorde.pipeline.settings import read_settings
from concorde.training.corpus.pairs import Pair, Source, by_reply, sample
from concorde.training.run import Run
from concorde.training.seq2seq import UNPROMPTED, Example, Seq2SeqTask
from concorde.training.vectors import start_from_vectors

# The chances of each use of a pair in an epoch, beside its plain forward and backward use.
WITH_NEIGHBOUR, WITH_SWAP = 0.12, 0.45
DROPPED_WORDS = 0.08
"""Messages lose words at this rate, so that a reply is not tied to one exact wording."""
NEIGHBOURS_FOR, VOCABULARY_FROM = 20_000, 300_000


def train_generator(
    run: Run,
    folder: ModelFolder,
    sources: Sequence[Source],
    own: Sequence[Pair],
    development: Sequence[Pair],
    exemplars: Exemplars,
    reader: Reader,
) -> None:
    """Train the generator into a folder. `own` are the bot's pairs or a sample of them, and `exemplars` holds those."""
    if start := run.starting_folder(PART):
        generator = Generator.load(ModelFolder.open(start), torch.device("cpu"))
    else:
        settings = read_settings(GeneratorSettings, run.recipe.network, f"[network] in {run.recipe.name}")
        pairs = sample(sources, VOCABULARY_FROM, by_share=True)
        pieces = Pieces.train(
            (line for pair in pairs for line in (pair.terms, pair.reply)), settings.pieces, settings.longest_text
        )
        generator = Generator(pieces, GeneratorNetwork(settings, len(pieces)))
        if run.recipe.schedule.vectors:
            start_from_vectors(generator.network.pieces, pieces.words(), run.lang, length=1.0)
    run.train(PART, GeneratorTask(generator, folder, sources, own, development, exemplars, reader), run.recipe.schedule)


class GeneratorTask(Seq2SeqTask):
    """Predicts each piece of a reply from its message, and of a message from its reply."""

    def __init__(
        self,
        generator: Generator,
        folder: ModelFolder,
        sources: Sequence[Source],
        own: Sequence[Pair],
        development: Sequence[Pair],
        exemplars: Exemplars,
        reader: Reader,
    ) -> None:
        super().__init__(generator, [(pair.terms, pair.reply) for pair in development])
        self.folder, self.sources, self.reader = folder, sources, reader
        self._nouns = [noun for pair in own for noun in self._mirrored(pair)]
        self._neighbour_chance = WITH_NEIGHBOUR * max(1, len(own) / NEIGHBOURS_FOR)
        self._neighbours = self._find_neighbours(own, exemplars)

    def save(self) -> None:
        self.generator.save(self.folder)

    def examples(self, pair: Pair, chance: random.Random) -> list[Example]:
        if pair.background:
            return [self.example(BACKGROUND, pair.terms, pair.reply)]
        thinned = [term for term in pair.terms if term in pair.reply or chance.random() > DROPPED_WORDS]
        uses = [self.example(FORWARD, thinned, pair.reply), self.example(BACKWARD, pair.reply, pair.terms)]
        if chance.random() < UNPROMPTED:
            uses.append(self.example(BACKWARD, (), pair.terms))
        neighbours = self._neighbours.get(pair)
        if neighbours and chance.random() < self._neighbour_chance:
            uses.append(self.example(FORWARD, pair.terms, pair.reply, chance.choice(neighbours)))
        if (nouns := self._mirrored(pair)) and self._nouns and chance.random() < WITH_SWAP:
            uses.append(self._swap(pair, chance.choice(nouns), chance))
        return uses

    def _swap(self, pair: Pair, noun: str, chance: random.Random) -> Example:
        """Teach editing: the exemplar is this very exchange, or a rewording of it, but about something else."""

        def about(thing: str, lemmas: Lemmas) -> list[str]:
            return [thing if lemma == noun else lemma for lemma in lemmas]

        wordings = [terms for terms, reply in self._neighbours.get(pair, []) if reply == pair.reply and noun in terms]
        stored = [term for term in chance.choice([pair.terms, *wordings]) if term == noun or chance.random() > 0.2]
        old, new = chance.choice(self._nouns), chance.choice([noun, chance.choice(self._nouns)])
        exemplar = about(old, stored), about(old, pair.reply)
        return self.example(FORWARD, about(new, pair.terms), about(new, pair.reply), exemplar)

    def _mirrored(self, pair: Pair) -> list[str]:
        """The nouns that a reply picks up from its message."""
        grammemes, noun = self.reader.normalizer.grammemes, self.reader.language.noun
        return [term for term in pair.terms if term in pair.reply and noun in grammemes(term)]

    def _find_neighbours(self, pairs: Sequence[Pair], exemplars: Exemplars) -> dict[Pair, list[tuple[Lemmas, Lemmas]]]:
        """For a sample of the pairs, the nearest other exchanges, and a rewording if there is one."""
        some = random.Random(0).sample(pairs, min(len(pairs), NEIGHBOURS_FOR))
        twins = by_reply(pairs)
        neighbours: dict[Pair, list[tuple[Lemmas, Lemmas]]] = {}
        for pair, matches in zip(some, exemplars.nearest([pair.terms for pair in some], 2), strict=True):
            others = [m.exchange for m in matches if m.exchange.reply != pair.exchange.reply]
            neighbours[pair] = [
                (other.terms.split(), self.reader.read_stored(other.reply).folded) for other in others[:1]
            ]
            neighbours[pair] += [(twin.terms, twin.reply) for twin in twins[pair.reply][:3] if twin is not pair][:2]
        return neighbours
