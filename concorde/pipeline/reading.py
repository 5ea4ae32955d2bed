"""Reading a text: its lemmas, its search terms, whom it addresses, and which part of it asks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise

from concorde.normalizer import Normalizer, fold, is_word
from concorde.pipeline.language import get_language
from concorde.pipeline.situations.recognition import Recognition

QUESTION = "?"
PASSAGE_TOKENS = 48
"""Of a longer passage, only this many last tokens are searched for."""
SHORTEST_RETYPED, RETYPED_SHARE = 5, 0.75
_DOUBTFUL = frozenset({"unknown", "Abbr", "Name", "Surn", "Geox", "Erro", "Dist"})
SHORT_QUESTION = 4
"""A question of up to this many words, such as `а у тебя?`, is also read together with the clause before it."""
_CONTENT = frozenset({"NOUN", "VERB", "INFN", "ADJF", "ADJS", "PRTF", "PRTS", "ADVB", "COMP", "unknown"})


@dataclass(frozen=True)
class Context:
    """What a conversation has established by the time of a message."""

    question: "Passage | None" = None
    """The one that the bot's last reply left open."""
    statement: "Passage | None" = None
    """The last thing that it said in that reply."""
    told: frozenset[str] = frozenset()
    """The content of the user's statements, this message's among them."""
    asked: frozenset[frozenset[str]] = frozenset()
    """The content of each question that the bot has asked."""
    name: str = ""
    """The user's."""
    last_words: "Passage | None" = None
    """The last clause of the bot's last reply, or the question that it left open."""
    last_message: "Passage | None" = None
    """The user's previous one."""
    replies: tuple[tuple[str, ...], ...] = ()
    """The folded lemmas of the bot's replies."""


@dataclass(frozen=True, slots=True)
class Passage:
    """A text, or a part of one."""

    text: str
    tokens: tuple[str, ...]
    lemmas: tuple[str, ...]
    """One for each token, as the normalizer gives them."""
    folded: tuple[str, ...]
    """The same without case or ё, as the generator writes them."""
    terms: tuple[str, ...]
    """The words' folded lemmas, plus what lemmas lose: the verbs' pronouns, politeness, and a question's mark."""
    asks: bool
    address: str | None
    """The pronoun by which it addresses the listener, if it does."""
    genders: frozenset[str]
    """The genders that its verbs and predicates show."""
    content: frozenset[str] = frozenset()
    """The terms that say what it is about. `а ты?` and `почему?` have none."""
    borrowed: frozenset[str] = frozenset()
    """The terms that the conversation supplied, if it is a fragment."""
    context: Context = Context()
    recognition: Recognition | None = field(default=None, compare=False)
    """Its likely situations, if the model has any."""


def repeats(lemmas: tuple[str, ...], replies: Iterable[tuple[str, ...]]) -> bool:
    """Whether a reply is one of those given, where it may have had an opening before it or a question after it."""
    return any(lemmas in (reply[-len(lemmas) :], reply[: len(lemmas)]) for reply in replies)


class Reader:
    """Turns texts into passages."""

    def __init__(self, normalizer: Normalizer, respell: Callable[[str], str] | None = None) -> None:
        """`respell` mends the lemma of a word that the lexicon lacks, for searching only."""
        self.normalizer, self.language, self._respell = normalizer, get_language(normalizer.lang), respell
        self.read_stored = lru_cache(3000)(self.read)
        self._split = lru_cache(1000)(self._find_clauses)

    def read(self, text: str) -> Passage:
        """A whole text as one passage."""
        tokens = self.normalizer.tokenize(text)
        return self._passage(text, tokens, self.normalizer.lemmatize(tokens))

    def read_typed(self, text: str) -> Passage:
        """A message. Common slips of spelling, and a Latin keyboard that was left on, are read as they were meant."""
        if self.language.keyboard and text.isascii():
            meant = " ".join(map(self._retyped, text.split()))
            words = [self.normalizer.grammemes(token) for token in self.normalizer.tokenize(meant) if token.isalpha()]
            known = [grammemes for grammemes in words if grammemes.isdisjoint(_DOUBTFUL)]
            if sum(map(str.isalpha, meant)) >= SHORTEST_RETYPED and len(known) >= RETYPED_SHARE * len(words):
                return replace(self.read(meant), text=text)
        mended = text
        for slip, right in self.language.slips:
            mended = slip.sub(right, mended)
        return replace(self.read(mended), text=text) if mended != text else self.read(text)

    def _retyped(self, word: str) -> str:
        """A last `?` may be meant as it is, since on the other keyboard that key is a comma."""
        return word.removesuffix("?").translate(self.language.keyboard) + "?" * word.endswith("?")

    def clauses(self, whole: Passage) -> list[Passage]:
        """The clauses among a passage's last tokens, each read on its own."""
        return self._split(whole.tokens[-PASSAGE_TOKENS:], whole.lemmas[-PASSAGE_TOKENS:])

    def _find_clauses(self, tokens: tuple[str, ...], lemmas: tuple[str, ...]) -> list[Passage]:
        spans = self._clauses(tokens, list(map(fold, lemmas)))
        return [self._passage(self.normalizer.join(tokens[a:b]), tokens[a:b], lemmas[a:b]) for a, b in spans]

    def parts(self, whole: Passage) -> list[Passage]:
        """What a reply might take up: the whole, and its last question or else its last and its longest clause."""
        spans = self._clauses(whole.tokens, whole.folded)
        questions = [
            i for i, (start, end) in enumerate(spans) if self._asks(whole.tokens[start:end], whole.folded[start:end])
        ]
        if questions:
            start, end = spans[last := questions[-1]]
            chosen = [(start, end)]
            if last and sum(map(is_word, whole.tokens[start:end])) <= SHORT_QUESTION:
                chosen.append((spans[last - 1][0], end))
            chosen += [spans[i] for i in questions[-2:-1]]
        else:
            chosen = [*spans[-1:], *sorted(spans, key=lambda span: span[0] - span[1])[:1]]
        parts = {whole.terms: whole}
        for start, end in chosen:
            part = self._passage(
                self.normalizer.join(whole.tokens[start:end]), whole.tokens[start:end], whole.lemmas[start:end]
            )
            parts.setdefault(part.terms, part)
        return list(parts.values())

    def _passage(self, text: str, tokens: Sequence[str], lemmas: Sequence[str]) -> Passage:
        language, folded = self.language, tuple(map(fold, lemmas))
        tail = slice(-PASSAGE_TOKENS, None)
        words = [
            (lemma, self.normalizer.grammemes(token))
            for token, lemma in zip(tokens[tail], folded[tail], strict=True)
            if is_word(token)
        ]
        terms, people, genders, content = [], {lemma for lemma, _ in words}, set[str](), set[str]()
        for lemma, grammemes in words:
            lemma = self.meant(lemma, grammemes)
            pronoun = self._person(grammemes)
            if pronoun and pronoun not in people:
                people.add(pronoun)
                if language.imperative not in grammemes:
                    terms.append(language.synonyms.get(pronoun, pronoun))
            terms.append(language.synonyms.get(lemma, lemma))
            if grammemes & _CONTENT and "Apro" not in grammemes and lemma not in language.light_words:
                content.add(terms[-1])
            if grammemes & language.shows_gender:
                genders |= grammemes & language.genders
        polite = not people.isdisjoint(language.synonyms.keys())
        familiar = not people.isdisjoint(language.synonyms.values())
        asks = any(
            self._asks(tokens[tail][a:b], folded[tail][a:b]) for a, b in self._clauses(tokens[tail], folded[tail])
        )
        terms += [language.polite_listener] * polite + [QUESTION] * asks
        address = language.listener if familiar else language.polite_listener if polite else None
        return Passage(
            text,
            tuple(tokens),
            tuple(lemmas),
            folded,
            tuple(terms),
            asks,
            address,
            frozenset(genders),
            frozenset(content),
        )

    def meant(self, lemma: str, grammemes: frozenset[str]) -> str:
        """The folded lemma that shorthand or a typo stands for."""
        if lemma in self.language.slang:
            return self.language.slang[lemma]
        return self._respell(lemma) if "unknown" in grammemes and self._respell else lemma

    def _person(self, grammemes: frozenset[str]) -> str | None:
        if self.language.imperative in grammemes and "incl" not in grammemes:
            return self.language.listener if "sing" in grammemes else self.language.polite_listener
        return next((pronoun for pronoun, marks in self.language.persons.items() if marks <= grammemes), None)

    def _clauses(self, tokens: Sequence[str], folded: Sequence[str]) -> list[tuple[int, int]]:
        """Sentences, cut further after a smiley or an emoji and before a turn to the listener."""
        cuts = [0]
        for start, end in self.normalizer.spans(tokens):
            for i in range(start + 1, end):
                smiled = is_word(tokens[i]) and tokens[i - 1][-1] in ")(" and tokens[i - 1] != "("
                turns = folded[i] == self.language.turning_word and self._opens_question(folded[i : i + 4], turned=True)
                if smiled or turns or (is_word(tokens[i]) and ord(tokens[i - 1][0]) > 0x2600):
                    cuts.append(i)
            cuts.append(end)
        return [(a, b) for a, b in pairwise(cuts) if any(map(is_word, tokens[a:b]))]

    def _asks(self, tokens: Sequence[str], folded: Sequence[str]) -> bool:
        """Whether a clause is a question. Half of those in chat have no question mark."""
        if any(QUESTION in token and not is_word(token) for token in tokens):
            return True
        if "!" in tokens[-1]:
            return False
        if tokens[-1] != "." and self.language.asking.search(" ".join(folded)):
            return True
        listeners = self.language.listener, self.language.polite_listener
        conjugated = (self.normalizer.grammemes(token) for token in tokens)
        return self._opens_question(folded, turned=folded[0] == self.language.turning_word) or any(
            "indc" in grammemes and self._person(grammemes) in listeners for grammemes in conjugated
        )

    def _opens_question(self, folded: Sequence[str], *, turned: bool) -> bool:
        for lemma in filter(is_word, folded):
            if lemma in self.language.question_words:
                return True
            if turned and lemma in (self.language.listener, self.language.polite_listener):
                return True
            if lemma not in self.language.lead_ins:
                break
        return False
