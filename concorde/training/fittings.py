"""What an owner gives a bot without training it: an FAQ, a name and a gender, and words of their own."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from concorde.normalizer import ConcordeError, is_word
from concorde.pipeline import lexicon, ranking, safety
from concorde.pipeline.agreement import base as agreement
from concorde.pipeline.exemplars import exchanges, meaning
from concorde.pipeline.faq import matching
from concorde.pipeline.faq.store import Entry, save_entries
from concorde.pipeline.folder import SHIPPED, ModelFolder
from concorde.pipeline.generator import writer
from concorde.pipeline.reinflection import guesser
from concorde.pipeline.style.base import PERSONA_PART, Persona, Style
from concorde.training.faq import read_faq
from concorde.training.run import Run

_CHATBOT = (
    agreement.PART,
    guesser.PART,
    safety.PART,
    writer.PART,
    meaning.PART,
    exchanges.PART,
    ranking.PART,
    ranking.MMI_PART,
)


@dataclass(frozen=True)
class Fittings:
    """Each takes the place of the one that the folder had, if it is given."""

    entries: list[Entry]
    persona: dict[str, str]
    words: bytes | None

    @classmethod
    def read(
        cls, run: Run, faq: str | Path | None, name: str | None, gender: str | None, words: str | Path | None
    ) -> Self:
        """Read and check them all."""
        if name and not (len(tokens := run.normalizer.tokenize(name)) in (1, 2, 3) and all(map(is_word, tokens))):
            raise ConcordeError(f"The bot can't be called {name[:40]!r}; give a name of one to three words.")
        Style.parse(gender).check(run.lang)
        persona = {"name": name, "gender": Style.parse(gender).speaker_gender}
        return cls(
            read_faq(Path(faq), run.normalizer, run.reading) if faq else [],
            {key: value for key, value in persona.items() if value},
            lexicon.read_word_list(Path(words), run.normalizer) if words else None,
        )

    def install(self, run: Run) -> None:
        """Put them into the run's folder. If that holds no chatbot, it gets the starting model's or the shipped one."""
        if not run.files:
            run.borrow_small_talk(run.open_folder())
        folder = run.open_folder(*() if run.files else _CHATBOT, *[matching.PART] * bool(self.entries))
        if self.entries and matching.PART not in folder.parts:
            raise ConcordeError(
                f"Nothing matches FAQs in {run.lang!r} yet; run `concorde train matching` into {run.out}."
            )
        if run.start or not (run.files or run.lexicon):
            # The shipped persona goes with the shipped dialogues alone, since it would change an owner's.
            base = ModelFolder.open(run.start, run.lang)
            if base.path.parent != SHIPPED or folder.parts.get(exchanges.PART) == base.parts.get(exchanges.PART):
                for part in sorted({PERSONA_PART, lexicon.PART} & (base.parts.keys() - folder.parts.keys())):
                    folder.copy_part(part, base)
        if self.entries:
            save_entries(folder, self.entries)
        if self.persona:
            folder.write(PERSONA_PART, replace(folder.settings_or_defaults(PERSONA_PART, Persona), **self.persona), {})
        if self.words is not None:
            folder.write(lexicon.PART, {}, {lexicon.WORDS: self.words})
