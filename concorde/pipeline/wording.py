"""From the winning proposal's lemmas to text."""

from collections.abc import Sequence

from concorde.normalizer import fold
from concorde.pipeline.agreement.inflector import Inflector
from concorde.pipeline.agreement.vocabulary import Slot
from concorde.pipeline.candidates import Proposal
from concorde.pipeline.reading import Passage, Reader


class Wording:
    """Inflects replies with Q-Concorde. An exemplar's own forms stand, unless an edit calls for others."""

    def __init__(self, reader: Reader, inflector: Inflector, spellings: dict[str, str]) -> None:
        self.reader, self.inflector, self.spellings = reader, inflector, spellings

    def lemmas(self, proposal: Proposal) -> tuple[str, ...]:
        """A proposal's lemmas with their capitals, taken from the exemplar, the message or the stored names."""
        known = proposal.part.lemmas
        if proposal.match:
            known += self.reader.read_stored(proposal.match.exchange.reply).lemmas
        spelled = {fold(lemma): lemma for lemma in known}
        return tuple(spelled.get(lemma) or self.spellings.get(lemma, lemma) for lemma in proposal.lemmas)

    def texts(self, proposals: Sequence[Proposal]) -> list[str]:
        """The final text of each proposal."""
        new = [proposal for proposal in proposals if proposal.text is None]
        forms = self.inflector.fill(list(map(self._slots, new)), [proposal.part.text for proposal in new])
        written = map(self.reader.normalizer.detokenize, forms)
        return [proposal.text or next(written) for proposal in proposals]

    def _slots(self, proposal: Proposal) -> list[Slot]:
        vocabulary, lemmas = self.inflector.vocabulary, self.lemmas(proposal)
        if proposal.match is None:
            return list(map(vocabulary.free, lemmas))
        stored = self.reader.read_stored(proposal.match.exchange.reply)
        free = self._touched(proposal, stored)
        return [
            vocabulary.free(lemma) if i in free else vocabulary.given(stored.tokens[i], lemma)
            for i, lemma in enumerate(lemmas)
        ]

    def _touched(self, proposal: Proposal, stored: Passage) -> set[int]:
        """The swapped words, and the words of their sentences that may have to agree with them."""
        normalizer, language = self.reader.normalizer, self.reader.language
        touched, start = set[int](), 0
        for sentence in normalizer.sentences(stored.tokens):
            span = range(start, start := start + len(sentence))
            if swapped := {i for i in span if proposal.lemmas[i] != stored.folded[i]}:
                agreeing = language.agrees_with_noun
                if not {language.speaker, language.listener}.isdisjoint(map(fold, sentence)):
                    agreeing -= language.shows_gender  # `я читал` agrees with its pronoun
                touched |= swapped | {i for i in span if agreeing & normalizer.grammemes(stored.tokens[i])}
        return touched
