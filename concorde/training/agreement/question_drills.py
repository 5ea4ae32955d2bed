"""Questions for real French and Polish sentences, since the corpora have few modern dialogues."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from concorde.normalizer import Normalizer
from concorde.normalizer.analysing import AnalysingNormalizer
from concorde.training.agreement.russian_drills import Drill, Tokens

LONGEST = 10
_TENSES = frozenset({"pres", "past", "futr", "cond"})
_PEOPLE = {"fr": ({"tu", "-tu", "vous", "-vous"}, {"je", "j'"})}
# For each Polish case, the question word for a person and for a thing.
_ASKING = {"gent": "kogo czego", "datv": "komu czemu", "accs": "kogo co", "ablt": "kim czym", "loct": "kim czym"}


def question_drills(
    normalizer: Normalizer, sentences: Sequence[Tokens], most: int, chance: random.Random
) -> list[Drill]:
    """Up to `most` examples of each kind."""
    short = [tokens for tokens in sentences if len(tokens) <= LONGEST]
    chance.shuffle(short)
    drills = list(_in_the_same_tense(normalizer, short, chance))[:most]
    if normalizer.lang == "pl" and isinstance(normalizer, AnalysingNormalizer):
        drills += [drill for tokens in short for drill in _bare_answers(normalizer, tokens)][:most]
    return drills


def _in_the_same_tense(normalizer: Normalizer, sentences: Sequence[Tokens], chance: random.Random) -> Iterator[Drill]:
    """Any question to the listener, before any statement of the speaker's that has its tense and gender."""
    questions, answers = defaultdict[frozenset[str], list[Tokens]](list), []
    for tokens in sentences:
        verbs = [found for token in tokens if "VERB" in (found := normalizer.grammemes(token))]
        if len(verbs) != 1 or not (tense := verbs[0] & _TENSES):
            continue
        shape, words = tense | (verbs[0] & {"femn"}), set(map(str.lower, tokens))
        if pronouns := _PEOPLE.get(normalizer.lang):
            to_listener, of_speaker = (not words.isdisjoint(some) for some in pronouns)
        else:
            to_listener, of_speaker = ({person, "sing"} <= verbs[0] for person in ("2per", "1per"))
        if "?" in tokens and to_listener:
            questions[shape].append(tokens)
        elif "?" not in tokens and of_speaker:
            answers.append((shape, tokens))
    return ((chance.choice(questions[shape]), tokens) for shape, tokens in answers if questions[shape])


def _bare_answers(normalizer: AnalysingNormalizer, tokens: Tokens) -> Iterator[Drill]:
    """`Kroję chleb ostrym nożem` gives `Czym kroję chleb?` and `ostrym nożem`."""
    end = len(tokens) - 1
    start, found = end - 1, list(map(normalizer.grammemes, tokens))
    if tokens[-1] != "." or start < 1 or "NOUN" not in found[start]:
        return
    while start and "ADJF" in found[start - 1]:
        start -= 1
    phrase = start - (start > 0 and "PREP" in found[start - 1])
    cases = {"nomn", *_ASKING}
    for token in tokens[phrase:end]:
        own = normalizer.analyses(token)
        cases &= {name for one in own if one.lemma == own[0].lemma for name in one.tag.split(",")}
    is_person = "virile" in found[end - 1]
    cases -= {"nomn"} if "accs" in cases else set()
    words = {_ASKING.get(case, "kto co").split()[not is_person] for case in cases}
    if (
        len(words) == 1
        and any("VERB" in own for own in found[:phrase])
        and not found[phrase - 1] & {"NUMR", "ADJF", "CONJ"}
    ):
        question = (*tokens[phrase:start], words.pop(), tokens[0].lower(), *tokens[1:phrase], "?")
        yield question, (*tokens[phrase:end], ".")
