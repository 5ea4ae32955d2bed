"""Counted phrases in templates, beside pymorphy's `make_agree_with_number`. The right forms come from the grammar."""

import argparse
from collections.abc import Iterator
from typing import Any

import pymorphy3

from benchmarks.common import report
from concorde import Inflector
from concorde.normalizer import fold

NOUNS = """сообщение письмо окно задание место яблоко правило упражнение предложение поле файл заказ товар день рубль
билет отзыв документ музей ключ стол час год словарь подарок книга задача минута неделя статья песня ошибка покупка
страница лекция дверь тетрадь копейка игра свеча друг гость пользователь врач студент кот ребёнок кошка сестра
подруга"""
ADJECTIVES = "новый", "большой", "хороший", "синий", "последний"
# A frame, and the case that it gives a counted phrase.
FRAMES = {
    "nomn": "Здесь # @.",
    "gent": "Для # @.",
    "datv": "К # @.",
    "accs": "Про # @.",
    "ablt": "Перед # @.",
    "loct": "О # @.",
}
MORPH = pymorphy3.MorphAnalyzer()


def head(lemma: str, part: str) -> Any:
    """The lexicon's entry for a lemma."""
    return next(one for one in MORPH.parse(lemma) if part == one.tag.POS and "nomn" in one.tag)


def right_phrases(count: int, adjective: Any, noun: Any, case: str) -> set[str]:
    """Every correct wording: `две новые книги` and `две новых книги` both are."""
    units, gender, animacy = 0 if count % 100 in range(11, 15) else count % 10, noun.tag.gender, noun.tag.animacy
    if units == 1:
        ways = [({case, "sing", gender} | ({animacy} if (case, gender) == ("accs", "masc") else set()), {case, "sing"})]
    elif case not in ("nomn", "accs"):
        # Ноль and тысяча are nouns, and may keep the genitive after them.
        ways = [({one, "plur"}, {one, "plur"}) for one in {case, "gent" if count in (0, 1000) else case}]
    elif units not in (2, 3, 4) or (case == "accs" and animacy == "anim" and count < 5):
        ways = [({"gent", "plur"}, {"gent", "plur"})]
    else:
        ways = [({one, "plur"}, {"gent", "sing"}) for one in {"gent", "nomn" if gender == "femn" else "gent"}]
    return {
        fold(f"{adjective.inflect(first).word} {word}")
        for first, second in ways
        for word in (["лет"] if (noun.word, second) == ("год", {"gent", "plur"}) else [noun.inflect(second).word])
    }


def cases(step: int) -> Iterator[tuple[int, Any, Any, str]]:
    """Every count with every noun: as a subject, and after one of the prepositions in turn."""
    nouns, adjectives = [head(noun, "NOUN") for noun in NOUNS.split()], [head(one, "ADJF") for one in ADJECTIVES]
    for i, noun in enumerate(nouns):
        for count in range(i % step, 1001, step):
            for case in ("nomn", list(FRAMES)[1 + (count // 10 + i) % 5]):
                yield count, adjectives[(count // 7 + i) % len(adjectives)], noun, case


def by_pymorphy(count: int, adjective: Any, noun: Any, case: str) -> str:
    """It is told the case, the gender and the animacy, which ours must work out."""
    kind = {noun.tag.gender} | ({noun.tag.animacy} if (case, noun.tag.gender) == ("accs", "masc") else set())
    words = adjective.inflect({case} | kind), noun.inflect({case})
    return fold(" ".join((word.make_agree_with_number(count) or word).word for word in words))


def main() -> None:
    """Measure and print."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--step", type=int, default=1, help="take only every STEP-th count")
    rows = list(cases(parser.parse_args().step))
    frames = [FRAMES[case].replace("#", str(count)) for count, _, _, case in rows]
    templates = [
        frame.replace("@", f"{{{row[1].word}}} {{{row[2].word}}}") for frame, row in zip(frames, rows, strict=True)
    ]
    ours = [fold(text).removesuffix(".").split(maxsplit=2)[2] for text in Inflector.load().agree_batch(templates)]
    figures = {}
    for title, subject in (("as a subject", True), ("after a preposition", False)):
        own = [(row, text) for row, text in zip(rows, ours, strict=True) if (row[3] == "nomn") == subject]
        right = [(text in (good := right_phrases(*row)), by_pymorphy(*row) in good) for row, text in own]
        shares = (f"{100 * sum(column) / len(own):.2f}%" for column in zip(*right, strict=True))
        figures[f"{len(own):,} phrases {title}: ours, pymorphy's"] = ", ".join(shares)
    report(figures)


if __name__ == "__main__":
    main()
