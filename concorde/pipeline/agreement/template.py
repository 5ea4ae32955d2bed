"""Texts in which some words may change, and everything else is kept byte for byte."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from concorde.normalizer import ConcordeError, Normalizer
from concorde.normalizer.tokens import clean, split_tokens

_MARKUP = re.compile(r"\{\{|\}\}|\{(?P<inside>[^{}]*)\}|[{}]")
_NAME = re.compile(r"\s*(?P<fixed>=?)(?P<name>\w+)\s*")


def is_template(line: str) -> bool:
    """Whether a line has braces."""
    return "{" in line or "}" in line


@dataclass
class Template:
    """Tokens for the network to read, and how to put the text together again."""

    normalizer: Normalizer
    tokens: list[str] = field(default_factory=list)
    parts: list[str | int] = field(default_factory=list)
    """Text that is kept, and the places of the open tokens."""
    groups: list[range] = field(default_factory=list)
    """The places of the tokens in each pair of braces."""

    @classmethod
    def parse(cls, text: str, normalizer: Normalizer, values: Mapping[str, object] | None = None) -> Self:
        """`{words}` are open, and `{{` is a brace. `{name}` is an open value, and `{=name}` a fixed one."""
        template, fixed, end = cls(normalizer), [], 0
        for mark in _MARKUP.finditer(text):
            fixed.append(text[end : mark.start()])
            inside, end = mark["inside"], mark.end()
            if len(mark[0]) == 1 or (inside is not None and not inside.strip()):
                near = text[max(0, mark.start() - 20) : end + 20]
                fault = "An unmatched brace" if inside is None else "Empty braces"
                raise ConcordeError(
                    f"{fault} at character {mark.start() + 1}, in {near!r}; write {{{{ or }}}} for a brace itself."
                )
            content, is_open = (mark[0][0], False) if inside is None else _content(inside, values or {})
            if not is_open:
                fixed.append(content)
                continue
            template.add_fixed("".join(fixed))
            template.add_open(content)
            fixed.clear()
        template.add_fixed("".join(fixed) + text[end:])
        return template

    def add_fixed(self, text: str) -> None:
        """Context, which is read and never changed."""
        self.tokens += self.normalizer.tokenize(text)
        self.parts.append(text)

    def add_open(self, text: str) -> None:
        """Words that may change. The spaces between them stay."""
        text, end, first = clean(text), 0, len(self.tokens)
        for raw, tokens in zip(written := split_tokens(text), self.normalizer.take_apart(written), strict=True):
            start = text.index(raw, end)
            for i, token in enumerate(tokens):
                self.parts += [" " if i else text[end:start], len(self.tokens)]
                self.tokens.append(token)
            end = start + len(raw)
        self.parts.append(text[end:])
        self.groups.append(range(first, len(self.tokens)))

    def render(self, words: Sequence[str]) -> str:
        """The text with these words for its open tokens. An empty word takes a space away with it."""
        pieces: list[str] = []
        for part in self.parts:
            if isinstance(part, int) and not words[part] and pieces:
                pieces[-1] = pieces[-1].removesuffix(" ")
            pieces.append(words[part] if isinstance(part, int) else part)
        return self.normalizer.weld(pieces)


def _content(inside: str, values: Mapping[str, object]) -> tuple[str, bool]:
    """What stands for a pair of braces, and whether it is open. A value is never searched for braces of its own."""
    if not (named := _NAME.fullmatch(inside)):
        return inside, True
    if (name := named["name"]) in values:
        return str(values[name]), not named["fixed"]
    if named["fixed"] or (values and name.isascii() and name.isidentifier()):
        raise ConcordeError(f"The template has no value for {name!r}; its values: {', '.join(values) or 'none'}.")
    return inside, True
