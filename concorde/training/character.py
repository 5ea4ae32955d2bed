"""Training the character-level baseline, on the generator's data."""

import random
from collections.abc import Sequence

import torch

from concorde.normalizer import fold, is_word
from concorde.pipeline.character import PART, CharacterModel
from concorde.pipeline.folder import ModelFolder
from concorde.pipeline.generator.network import GeneratorNetwork, GeneratorSettings
from concorde.pipeline.generator.pieces import BACKGROUND, BACKWARD, FORWARD, Pieces
from concorde.pipeline.generator.writer import Generator
from concorde.pipeline.reading import Reader
from concorde.pipeline.settings import read_settings
from concorde.training.corpus.pairs import Pair, Source
from concorde.training.run import Run
from concorde.training.seq2seq import UNPROMPTED, Example, Seq2SeqTask

DEFAULTS = {
    "pieces": 500,
    "width": 192,
    "inner_width": 576,
    "encoder_layers": 3,
    "decoder_layers": 3,
    "dropout": 0.0,
    "longest_text": 120,
    "longest_reply": 100,
    "no_repeat": 12,
}
BACKWARD_SHARE = 0.4
"""A line is five times as long in letters as in words, so the time goes first to the direction that writes replies."""


def train_character(
    run: Run,
    folder: ModelFolder,
    sources: Sequence[Source],
    own: Sequence[Pair],
    development: Sequence[Pair],
    reader: Reader,
) -> None:
    """Train the character model into a folder. `own` are the bot's pairs, or a sample of them."""
    if start := run.starting_folder(PART):
        generator = Generator.load(ModelFolder.open(start), torch.device("cpu"), PART)
    else:
        settings = read_settings(GeneratorSettings, DEFAULTS | run.recipe.network, f"[network] in {run.recipe.name}")
        pieces = Pieces.train(
            (words for pair in own for words in _words(pair)), settings.pieces, settings.longest_text, "char"
        )
        generator = Generator(pieces, GeneratorNetwork(settings, len(pieces)))
    normalizer = reader.normalizer
    tokens = {fold(token) for reply in {pair.exchange.reply for pair in own} for token in normalizer.tokenize(reply)}
    rare = frozenset(
        word for word in filter(is_word, tokens) if "unknown" in (normalizer.grammemes(word) or {"unknown"})
    )
    run.train(
        PART, CharacterTask(CharacterModel(generator, rare, reader), folder, sources, development), run.recipe.schedule
    )


class CharacterTask(Seq2SeqTask):
    """Predicts each letter of a reply from its message, and of a message from its reply."""

    def __init__(
        self, model: CharacterModel, folder: ModelFolder, sources: Sequence[Source], development: Sequence[Pair]
    ) -> None:
        super().__init__(model.generator, list(map(_words, development)))
        self.model, self.folder, self.sources = model, folder, sources

    def examples(self, pair: Pair, chance: random.Random) -> list[Example]:
        message, reply = _words(pair)
        examples = [self.example(BACKGROUND if pair.background else FORWARD, message, reply)]
        if not pair.background and chance.random() < BACKWARD_SHARE:
            examples.append(self.example(BACKWARD, () if chance.random() < UNPROMPTED else reply, message))
        return examples

    def save(self) -> None:
        self.model.save(self.folder)


def _words(pair: Pair) -> tuple[list[str], list[str]]:
    return pair.exchange.message.split(), pair.exchange.reply.split()
