"""Lemmas to SentencePiece ids. Frequent lemmas are whole pieces and the rest fall back to bytes, so none is unknown."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, Self

import sentencepiece

from concorde.pipeline.decoding import END, PADDING, START, UNKNOWN

FORWARD, BACKWARD, BACKGROUND, EXEMPLAR_MESSAGE, EXEMPLAR_REPLY = range(4, 9)
FIRST_ORDINARY = 9
# Control symbols have ids but no spelling, so nothing that a user types can turn into one.
_CONTROLS = ["<forward>", "<backward>", "<background>", "<exemplar-message>", "<exemplar-reply>"]
_BYTES = 256
WHOLE_SHARE = 0.8

Lemmas = Sequence[str]


class Pieces:
    """A SentencePiece model, and the layout of the generator's inputs."""

    def __init__(self, model: bytes, longest: int) -> None:
        """Of a text with more than `longest` pieces only the end is kept, where a message's question usually is."""
        self.model, self.longest = model, longest
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        self._encode = lru_cache(100_000)(self._processor.encode)

    @classmethod
    def train(
        cls, lines: Iterable[Lemmas], size: int, longest: int, units: Literal["unigram", "char"] = "unigram"
    ) -> Self:
        """Learn at most `size` pieces, or as many as the letters need if that is more."""
        texts, model = [" ".join(lemmas) for lemmas in lines], io.BytesIO()
        # Left to itself, SentencePiece cuts one frequent lemma in ten, so the commonest are reserved whole.
        # The shortest words are not: they become whole anyway, and would force a cut in every word that they begin.
        counts = Counter(lemma for text in texts for lemma in text.split() if len(lemma) > 2 or not lemma.isalpha())
        commonest = counts.most_common(int(WHOLE_SHARE * size)) if units == "unigram" else []
        whole = [f"▁{lemma}" for lemma, count in commonest if count > 2]
        letters = sorted(set().union(*texts))
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter([*texts, " ".join(letters)]),  # it fails if reserved words are all there is
            model_writer=model,
            model_type=units,
            vocab_size=max(size, FIRST_ORDINARY + _BYTES + len(whole) + len(letters) + 1),
            hard_vocab_limit=False,
            byte_fallback=True,
            normalization_rule_name="identity",
            split_by_unicode_script=False,
            max_sentencepiece_length=24,
            pad_id=PADDING,
            unk_id=UNKNOWN,
            bos_id=START,
            eos_id=END,
            control_symbols=_CONTROLS,
            user_defined_symbols=whole,
            num_threads=1,
            minloglevel=2,
        )
        return cls(model.getvalue(), longest)

    def __len__(self) -> int:
        return len(self._processor)

    def words(self) -> list[str]:
        """For each id, the word that it starts, or an empty string."""
        pieces = self._processor.id_to_piece(list(range(len(self))))
        return [piece[1:] if piece.startswith("▁") else "" for piece in pieces]

    def encode(self, lemmas: Lemmas) -> list[int]:
        """Lemmas to ids."""
        return [piece for lemma in lemmas for piece in self._encode(lemma)]

    def decode(self, ids: Sequence[int]) -> tuple[str, ...]:
        """Ids to lemmas."""
        return tuple(self._processor.decode(list(ids)).split())

    def source(self, direction: int, lemmas: Lemmas, exemplar: tuple[Lemmas, Lemmas] | None = None) -> list[int]:
        """The encoder's input: a direction, the text, and then the exemplar's message and reply if there is one."""
        ids = [direction, *self._clip(lemmas)]
        if exemplar:
            ids += [EXEMPLAR_MESSAGE, *self._clip(exemplar[0]), EXEMPLAR_REPLY, *self._clip(exemplar[1])]
        return ids

    def target(self, lemmas: Lemmas) -> list[int]:
        """What the decoder must produce."""
        return [*self._clip(lemmas), END]

    def _clip(self, lemmas: Lemmas) -> list[int]:
        return self.encode(lemmas[-self.longest :])[-self.longest :]
