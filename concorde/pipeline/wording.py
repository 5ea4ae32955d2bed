"""From a proposal's lemmas to text."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from concorde.normalizer import fold
from concorde.pipeline.agreement.inflector import Inflector, Line
from concorde.pipeline.agreement.template import Template
from concorde.pipeline.agreement.vocabulary import Slot
from concorde.pipeline.candidates import Proposal
from concorde.pipeline.reading import Passage, Reader
from concorde.pipeline.style.base import FREE, Style
from concorde.pipeline.style.russian_clauses import Parse, Setting


class Wording:
    """Inflects replies with Q-Concorde. An exemplar's own forms stand, unless an edit or the style calls for others."""

    def __init__(self, reader: Reader, inflector: Inflector, spellings: dict[str, str], name: str) -> None:
        """`name` is what the bot is called, if it isn't what the shipped dialogues call it."""
        self.reader, self.inflector, self.spellings = reader, inflector, spellings
        self._names = (reader.language.name, name) if name not in ("", reader.language.name) else None
        self._setting, self._parse = lru_cache(2000)(self._find_setting), lru_cache(1000)(self._find_parse)

    def lemmas(self, proposal: Proposal) -> tuple[str, ...]:
        """A proposal's lemmas with their capitals, taken from the exemplar, the message or the stored names."""
        known = proposal.part.lemmas
        if stored := proposal.match.exchange.reply if proposal.match else proposal.text:
            known += self.reader.read_stored(stored).lemmas
        spelled = {fold(lemma): lemma for lemma in known}
        return tuple(spelled.get(lemma) or self.spellings.get(lemma, lemma) for lemma in proposal.lemmas)

    def texts(self, proposals: Sequence[Proposal]) -> list[str]:
        """The text of each proposal, in no particular style."""
        return self.inflector.texts([one.text or self.line(one, FREE) for one in proposals])

    def line(self, proposal: Proposal, style: Style, heard: Sequence[str] = ()) -> Line | str:
        """A proposal, ready for the inflector; or its text, if nothing in that has to change."""
        question, (style, setting) = proposal.part.text, self._manner(proposal, style)
        if proposal.text:
            return self.written(proposal.text, style, question, setting)
        lemmas = self.lemmas(proposal)
        line = self.inflector.lemma_line(lemmas, question, style)
        if proposal.match:
            stored = self.reader.read_stored(proposal.match.exchange.reply)
            free, given = self._touched(proposal, stored), self._slots(stored)
            line = replace(line, slots=[slot if i in free else given[i] for i, slot in enumerate(line.slots)])
        return replace(line, setting=setting, names=self._names, heard=heard)

    def written(self, text: str, style: Style, question: str = "", setting: Setting | None = None) -> Line | str:
        """A finished text, in which only what the style demands will change."""
        stylist = self.inflector.stylist
        if stylist is None or not stylist.changes(self._parse(text, setting), style, self._names):
            return text
        passage, template = self.reader.read_stored(text), Template(self.reader.normalizer)
        template.add_open(text)
        slots = self._slots(passage)
        return Line(slots, passage.lemmas, template.render, question, style, setting=setting, names=self._names)

    def guesses_gender(self, proposal: Proposal, style: Style) -> bool:
        """Whether a proposal can't be worded without showing a listener's gender that isn't known."""
        if style.listener_gender or (stylist := self.inflector.stylist) is None:
            return False
        style, setting = self._manner(proposal, style)
        if proposal.text:
            return stylist.needs_gender(self._parse(proposal.text, setting), style.address)
        line = self.line(proposal, style)
        assert isinstance(line, Line)
        ((words, _),) = self.inflector.model.fill([line.slots], [line.question])
        return stylist.needs_gender(stylist.parse(words, line.lemmas, setting), style.address)

    def _manner(self, proposal: Proposal, style: Style) -> tuple[Style, Setting]:
        """The style that applies to a proposal, and the setting that its words were written for."""
        if not (proposal.match or proposal.fit):
            return style, self._setting(proposal.part.text)
        setting = self._setting(proposal.match.exchange.message) if proposal.match else Setting()
        # A stored вы that answers no вы is about several people: `Давно вы знакомы?`
        is_several = style.address == "informal" and "plur" not in setting.listener
        return replace(style, address=None) if is_several else style, setting

    def _slots(self, passage: Passage) -> list[Slot]:
        return list(map(self.inflector.vocabulary.given, passage.tokens, passage.lemmas))

    def _find_parse(self, text: str, setting: Setting | None) -> Parse:
        assert self.inflector.stylist is not None
        passage = self.reader.read_stored(text)
        return self.inflector.stylist.parse(passage.tokens, passage.lemmas, setting)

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
