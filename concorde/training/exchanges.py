"""Dialogue files as pairs of a message and its reply."""

import logging
import random
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from concorde.normalizer import ConcordeError, fold, is_word
from concorde.pipeline.exemplars.store import Exchange
from concorde.pipeline.reading import Reader
from concorde.training.corpora import is_dialogue_file, read_dialogues

log = logging.getLogger(__name__)

BACKGROUND_TOKENS = 16
"""Longer background turns cost much and teach a chatbot little."""


class Pair(NamedTuple):
    """An exchange with what the networks train on."""

    exchange: Exchange
    terms: tuple[str, ...]
    reply: tuple[str, ...]
    """Folded lemmas."""


@dataclass
class Source:
    """One file's pairs."""

    pairs: list[Pair]
    share: float = 1.0
    background: bool = False


def read_pairs(path: Path, reader: Reader, *, background: bool = False) -> list[Pair]:
    """The user speaks first and the bot second. In background dialogues, every turn answers the one before."""
    if not is_dialogue_file(path):
        raise ConcordeError(f'{path} is not a .jsonl file; a chatbot needs one {{"turns": [...]}} dialogue a line.')
    pairs, dropped = dict[tuple[str, str], Pair](), Counter[str]()
    stock = {text for texts in reader.language.replies.values() for text in texts}
    for turns in read_dialogues(path, reader.normalizer.lang):
        turns = [" ".join(turn.split()) for turn in turns]
        if len(turns) < 2:
            dropped["with no reply, or one rated down"] += 1
        for i in range(0, len(turns) - 1, 1 if background else 2):
            texts = turns[i], turns[i + 1]
            if background and max(text.count(" ") for text in texts) >= BACKGROUND_TOKENS:
                dropped["too long"] += 1
                continue
            message, reply = map(reader.read_stored, texts)
            if not message.terms or not any(map(is_word, reply.tokens)):
                dropped["without words"] += 1
            elif reader.language.is_indecent(message.tokens + reply.tokens):
                dropped["obscene"] += 1
            elif texts[1] in stock:
                dropped["with one of the bot's stock replies"] += 1
            elif texts in pairs:
                dropped["repeated"] += 1
            else:
                exchange = Exchange(*texts, " ".join(message.terms), opens=i == 0)
                pairs[texts] = Pair(exchange, _shared(message.terms), _shared(reply.folded))
    reasons = ", ".join(f"{count} {reason}" for reason, count in dropped.most_common())
    log.info("%s: %d exchanges%s.", path, len(pairs), f"; dropped {reasons}" if reasons else "")
    return list(pairs.values())


def split_by_reply(sources: Sequence[Source], chance: random.Random) -> tuple[list[Source], list[Pair]]:
    """Hold out some of the bot's replies with all their messages, since rewordings of one message would leak."""
    replies = list(dict.fromkeys(pair.reply for source in sources if not source.background for pair in source.pairs))
    held = set(chance.sample(replies, max(1, min(len(replies) // 20, 300))))
    kept = [Source([pair for pair in s.pairs if pair.reply not in held], s.share, s.background) for s in sources]
    return kept, [pair for s in sources if not s.background for pair in s.pairs if pair.reply in held]


def name_spellings(pairs: Sequence[Pair], reader: Reader) -> dict[str, str]:
    """The lemmas that the replies mostly write with a capital, by their folded spelling."""
    replies = dict.fromkeys(pair.exchange.reply for pair in pairs)
    counts = Counter(lemma for reply in replies for lemma in reader.read_stored(reply).lemmas)
    return {fold(lemma): lemma for lemma, count in sorted(counts.items()) if count > counts.get(lemma.lower(), 0)}


def _shared(lemmas: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(sys.intern, lemmas))
