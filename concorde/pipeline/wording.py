"""From a proposal's lemmas to text."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from concorde.normalizer import fold
from concorde.pipeline.agreement.inflector import Inflector, Line
from concorde.pipeline.agreement.template import Template
from concorde.pipeline.candidates import Proposal
from concorde.pipeline.reading import Passage, Reader
from concorde.pipeline.style.base import FREE, Style
from concorde.pipeline.style.russian_clauses import Setting


class Wording:
    """Inflects replies with Q-Concorde. An exemplar's own forms stand, unless an edit or the style calls for others."""

    def __init__(self, reader: Reader, inflector: Inflector, spellings: dict[str, str], name: str) -> None:
        """`name` is what the bot is called, if it isn't what the shipped dialogues call it."""
        self.reader, self.inflector, self.spellings = reader, inflector, spellings
        self._names = (reader.language.name, name) if name not in ("", reader.language.name) else None
        self._setting = lru_cache(5000)(self._find_setting)

    def lemmas(self, proposal: Proposal) -> tuple[str, ...]:
        """A proposal's lemmas with their capitals, taken from the exemplar, the message or the stored names."""
        known = proposal.part.lemmas
        if proposal.match:
            known += self.reader.read_stored(proposal.match.exchange.reply).lemmas
        spelled = {fold(lemma): lemma for lemma in known}
        return tuple(spelled.get(lemma) or self.spellings.get(lemma, lemma) for lemma in proposal.lemmas)

    def texts(self, proposals: Sequence[Proposal]) -> list[str]:
        """The text of each proposal, in no particular style."""
        written = iter(self.inflector.texts([self.line(one, FREE) for one in proposals if one.text is None]))
        return [proposal.text or next(written) for proposal in proposals]

    def line(self, proposal: Proposal, style: Style) -> Line:
        """A proposal, ready for the inflector."""
        if proposal.frame and proposal.text:
            return self.written(proposal.text, Style(style.speaker_gender))
        if proposal.match is None:
            line = self.inflector.lemma_line(self.lemmas(proposal), proposal.part.text, style)
            return replace(line, setting=self._setting(proposal.part.text), names=self._names)
        exchange = proposal.match.exchange
        setting = self._setting(exchange.message)
        if style.address == "informal" and "plur" not in setting.listener:
            # A stored вы that answers no вы is about several people: `Давно вы знакомы?`
            style = replace(style, address=None)
        line = replace(self.written(exchange.reply, style), question=proposal.part.text, setting=setting)
        if proposal.origin == "copied":
            return line
        lemmas, free = self.lemmas(proposal), self._touched(proposal, self.reader.read_stored(exchange.reply))
        slots = [self.inflector.vocabulary.free(lemmas[i]) if i in free else slot for i, slot in enumerate(line.slots)]
        return replace(line, slots=slots, lemmas=lemmas, render=self.inflector.join)

    def written(self, text: str, style: Style) -> Line:
        """A finished text, in which only what the style demands will change."""
        passage, template = self.reader.read_stored(text), Template(self.reader.normalizer)
        template.add_open(text)
        slots = list(map(self.inflector.vocabulary.given, passage.tokens, passage.lemmas))

        def render(words: list[str]) -> str:
            return text if tuple(words) == passage.tokens else template.render(words)

        return Line(slots, passage.lemmas, render, style=style, names=self._names)

    def guesses_gender(self, proposal: Proposal, style: Style) -> bool:
        """Whether a proposal can't be worded without showing a listener's gender that isn't known."""
        if style.listener_gender or (stylist := self.inflector.stylist) is None:
            return False
        line = self.line(proposal, style)
        ((words, _),) = self.inflector.model.fill([line.slots], [line.question])
        return stylist.needs_gender(stylist.parse(words, line.lemmas, line.setting), line.style.address)

    def _find_setting(self, message: str) -> Setting:
        passage, stylist = self.reader.read_stored(message[-500:]), self.inflector.stylist
        return stylist.shown(passage.tokens, passage.lemmas)[2] if stylist else Setting()

    def _touched(self, proposal: Proposal, stored: Passage) -> set[int]:
        """The swapped words, and the words of their sentences that may have to agree with them."""
        normalizer, language = self.reader.normalizer, self.reader.language
        touched = set[int]()
        for start, end in normalizer.spans(stored.tokens):
            span, sentence = range(start, end), stored.tokens[start:end]
            if swapped := {i for i in span if proposal.lemmas[i] != stored.folded[i]}:
                agreeing = language.agrees_with_noun
                if not {language.speaker, language.listener}.isdisjoint(map(fold, sentence)):
                    agreeing -= language.shows_gender  # `я читал` agrees with its pronoun
                touched |= swapped | {i for i in span if agreeing & normalizer.grammemes(stored.tokens[i])}
        return touched
