"""What a language must provide, and what all languages share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise

from concorde.normalizer.spacing import space_tokens
from concorde.normalizer.tokens import clean, is_word, split_sentences, split_tokens


@dataclass(frozen=True, slots=True)
class Form:
    """One spelling of a word, with every tag that it can carry. A tag is grammemes joined by commas."""

    text: str
    tags: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Paradigm:
    """The forms of a lemma, the lemma's own first, and the grammemes that hold for the word as a whole."""

    forms: tuple[Form, ...]
    traits: frozenset[str]
    guessed: bool = False
    """Whether the lexicon lacks the word."""


class Normalizer(ABC):
    """A language's lexicon. Subclasses fill the abstract methods."""

    lang: str
    abbreviations: frozenset[str] = frozenset()
    """Words after which a full stop doesn't end the sentence."""

    @abstractmethod
    def lemmatize_sentence(self, tokens: Sequence[str]) -> list[str]:
        """One lemma a token. Names keep their capitals."""

    @abstractmethod
    def lookup(self, token: str) -> str:
        """The lexicon's first guess at a lemma, in lower case and uncorrected: the input of published evaluations."""

    @abstractmethod
    def paradigm(self, lemma: str) -> Paradigm:
        """Every form of a lemma, with the lemma's capitals. What can't inflect has itself as its only form."""

    @abstractmethod
    def grammemes(self, token: str) -> frozenset[str]:
        """The grammemes of a word's likeliest reading, with `unknown` if it is a guess; none for a foreign token."""

    @abstractmethod
    def can_capitalize(self, token: str) -> bool:
        """Whether a token takes a capital at the start of a sentence; links and foreign words don't."""

    def read_lemmas(self, line: str) -> list[str]:
        """A line of lemmas, which another tool may have made, as ours."""
        return self.tokenize(line)

    def smooth(self, word: str, following: str) -> str:
        """The variant of a chosen form that the sound of the next word calls for."""
        return word

    def take_apart(self, words: Sequence[str]) -> list[list[str]]:
        """The tokens of each written word or mark, in their clean spelling."""
        return [[word] for word in words]

    def put_together(self, left: str, right: str) -> tuple[str, str]:
        """Two neighbouring pieces of text, with their space between them, changed if the language joins them."""
        return left, right

    def is_spaced(self, previous: str, token: str) -> bool:
        """Whether the language puts a space between two tokens where others don't."""
        return False

    def tokenize(self, text: str) -> list[str]:
        """Text to tokens."""
        return list(chain.from_iterable(self.take_apart(split_tokens(clean(text)))))

    def sentences(self, tokens: Sequence[str]) -> list[list[str]]:
        """Tokens to sentences."""
        return split_sentences(tokens, self.abbreviations)

    def spans(self, tokens: Sequence[str]) -> list[tuple[int, int]]:
        """Where each sentence starts and ends."""
        return list(pairwise(accumulate(map(len, self.sentences(tokens)), initial=0)))

    def lemmatize(self, tokens: Sequence[str]) -> list[str]:
        """One lemma for each token of any number of sentences."""
        return [*chain(*map(self.lemmatize_sentence, self.sentences(tokens)))]

    def normalize(self, text: str) -> list[str]:
        """Text to lemmas."""
        return self.lemmatize(self.tokenize(text))

    def openers(self, tokens: Sequence[str]) -> set[int]:
        """The place of the first word of each sentence."""
        firsts = (next((i for i in range(*span) if is_word(tokens[i])), None) for span in self.spans(tokens))
        return {i for i in firsts if i is not None}

    def capitalize(self, word: str) -> str:
        """A word as it is written at the start of a sentence."""
        return word[:1].upper() + word[1:] if self.can_capitalize(word) else word

    def join(self, tokens: Sequence[str]) -> str:
        """Tokens to text, as they are."""
        return self.weld(space_tokens(tokens, self.is_spaced))

    def weld(self, pieces: Iterable[str]) -> str:
        """Pieces of text end to end, put together where they meet. Each has its own spaces."""
        done = [""]
        for piece in pieces:
            if piece.strip():
                done[-1], piece = self.put_together(done[-1], piece)
                done.append(piece)
            else:
                done[-1] += piece
        return "".join(done)

    def detokenize(self, tokens: Sequence[str]) -> str:
        """Tokens to text, with a capital at the start of each sentence."""
        openers = self.openers(tokens)
        return self.join([self.capitalize(token) if i in openers else token for i, token in enumerate(tokens)])
