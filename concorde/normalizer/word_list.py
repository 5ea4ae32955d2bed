"""An owner's words, which add to a lexicon or correct it.

кешбэк = урок               # inflects like this word
Дюма = -                    # never changes
носок gent plur = носков    # has this form here
"""

from collections.abc import Iterable, Sequence

from concorde.normalizer.base import Form, Normalizer, Paradigm
from concorde.normalizer.errors import ConcordeError
from concorde.normalizer.tokens import fold


class ExtendedNormalizer(Normalizer):
    """Another normalizer, but for the words of a list."""

    def __init__(self, base: Normalizer, lines: Iterable[str], name: str) -> None:
        self.base, self.lang, self.abbreviations = base, base.lang, base.abbreviations
        self._paradigms: dict[str, Paradigm] = {}
        for number, line in enumerate(lines, 1):
            left, _, right = line.partition("#")[0].partition("=")
            words, value = left.replace(",", " ").split(), right.strip()
            try:
                if (words or value) and not (words and len(value.split()) == 1):
                    raise ValueError("write `word = model word`, `word = -` or `word gent plur = form`")
                if words:
                    self._paradigms[fold(words[0])] = self._entry(words[0], set(words[1:]), value)
            except ValueError as error:
                raise ConcordeError(f"{name}, line {number} is not a usable entry; {error}.") from None
        self._lemmas = {fold(form.text): own.forms[0].text for own in self._paradigms.values() for form in own.forms}

    def _entry(self, lemma: str, grammemes: set[str], value: str) -> Paradigm:
        if grammemes:
            return _corrected(self.paradigm(lemma), grammemes, value)
        if value in ("-", "–", "—"):
            own = self.paradigm(lemma)
            tags = [tag for form in own.forms for tag in form.tags]
            return Paradigm((Form(lemma, tuple(dict.fromkeys(tags))),), own.traits | {"Fixd"})
        model = self.paradigm(value)
        plain = [fold(form.text) for form in model.forms if not {"Cmp2", "Supr"} & set(form.tags[0].split(","))]
        stem = sum(all(text.startswith(plain[0][: i + 1]) for text in plain) for i in range(len(plain[0])))
        if not fold(lemma).endswith(ending := fold(value)[stem:]) or len(model.forms) == 1:
            raise ValueError(f"{lemma} can't inflect like {value}, so choose a model word that ends as it does")
        root = lemma[: len(lemma) - len(ending)]
        forms = [
            Form(root + form.text[stem:], form.tags)
            for form in model.forms
            if fold(form.text).startswith(fold(value)[:stem])
        ]
        return Paradigm(tuple(forms), model.traits - {"unknown"})

    def paradigm(self, lemma: str) -> Paradigm:
        if (own := self._paradigms.get(fold(lemma))) is None:
            return self.base.paradigm(lemma)
        forms = (Form(self.capitalize(form.text) if lemma[0].isupper() else form.text, form.tags) for form in own.forms)
        return Paradigm(tuple(forms), own.traits)

    def lemmatize_sentence(self, tokens: Sequence[str]) -> list[str]:
        return [
            self._lemmas.get(fold(token), lemma)
            for token, lemma in zip(tokens, self.base.lemmatize_sentence(tokens), strict=True)
        ]

    def lookup(self, token: str) -> str:
        return self._lemmas.get(fold(token), "").lower() or self.base.lookup(token)

    def grammemes(self, token: str) -> frozenset[str]:
        if (lemma := self._lemmas.get(fold(token))) is None:
            return self.base.grammemes(token)
        tags = next(form.tags for form in self._paradigms[fold(lemma)].forms if fold(form.text) == fold(token))
        return frozenset(tags[0].split(","))

    def can_capitalize(self, token: str) -> bool:
        return self.base.can_capitalize(token)

    def read_lemmas(self, line: str) -> list[str]:
        return self.base.read_lemmas(line)

    def smooth(self, word: str, following: str) -> str:
        return self.base.smooth(word, following)

    def take_apart(self, words: Sequence[str]) -> list[list[str]]:
        return self.base.take_apart(words)

    def put_together(self, left: str, right: str) -> tuple[str, str]:
        return self.base.put_together(left, right)

    def is_spaced(self, previous: str, token: str) -> bool:
        return self.base.is_spaced(previous, token)


def _corrected(paradigm: Paradigm, grammemes: set[str], text: str) -> Paradigm:
    """Move every tag that has the grammemes to another spelling."""
    tags: dict[str, list[str]] = {paradigm.forms[0].text: []}
    for form in paradigm.forms:
        for tag in form.tags:
            tags.setdefault(text if grammemes <= set(tag.split(",")) else form.text, []).append(tag)
    if not any(grammemes <= set(tag.split(",")) for tag in tags.get(text, ())):
        known = sorted(
            {name for form in paradigm.forms for tag in form.tags for name in tag.split(",") if name.islower()}
        )
        raise ValueError(
            f"it has no form that is {' '.join(sorted(grammemes))}, and its forms are told by: {' '.join(known)}"
        )
    return Paradigm(tuple(Form(spelling, tuple(own)) for spelling, own in tags.items() if own), paradigm.traits)
