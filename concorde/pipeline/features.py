"""The features by which proposals are ranked, but for the two MMI scores."""

import math
from collections.abc import Iterable, Mapping, Sequence

import torch

from concorde.normalizer import is_word
from concorde.pipeline.candidates import Proposal
from concorde.pipeline.exemplars.store import Exemplars
from concorde.pipeline.memory import SHORT_ANSWER
from concorde.pipeline.ranking import Features
from concorde.pipeline.reading import QUESTION, Passage, Reader
from concorde.pipeline.situations.features import Witness

COMMON = 0.45
"""A lemma with a lower rarity is a function word, and matching or missing it says little."""
CONSENSUS_SHARPNESS = 8


class Examiner:
    """Measures the features of proposals that need no generator, and so cost little."""

    def __init__(self, reader: Reader, exemplars: Exemplars) -> None:
        self.reader, self.exemplars, self.language = reader, exemplars, reader.language
        # A message lies near its reply, so this one direction tells both good news and a glad reply.
        glad, sorry = exemplars.meaning([self.language.glad_words, self.language.sorry_words]).detach()
        self._gladness = glad - sorry

    @torch.inference_mode()
    def examine(
        self, proposals: Sequence[Proposal], message: Passage, copies: Sequence[Proposal], witness: Witness | None
    ) -> list[Features]:
        """The features of some proposals for a message, seen beside all its `copies`."""
        if not proposals:
            return []
        lines = [message.terms, *(one.part.terms for one in proposals), *(one.lemmas for one in (*proposals, *copies))]
        whole, parts, replies, others = self.exemplars.meaning(lines).split(
            [1, len(proposals), len(proposals), len(copies)]
        )
        nearness = [one.match.nearness if one.match else 0.0 for one in copies]
        # A reply that many of the nearest exemplars come close to is safer than a lone one.
        usual = (CONSENSUS_SHARPNESS * others.new_tensor(nearness)).softmax(0) @ others
        tone, tones = (whole[0] + usual) @ self._gladness, replies @ self._gladness
        columns = {
            "on_topic": (replies * parts).sum(1),
            "consensus": replies @ usual,
            "tone": tone.expand_as(tones),
            "same_tone": tone * tones,
            "strong_tone": tones.abs(),
        }
        in_context = any(one.part.borrowed for one in copies)
        shared = {"best_match": max(nearness, default=0), "leans_on_context": in_context} | self._message_features(
            message
        )
        results = []
        for one, row in zip(proposals, torch.stack(list(columns.values()), 1).tolist(), strict=True):
            features = dict(zip(columns, row, strict=True)) | shared | (witness.features(one) if witness else {})
            if one.fit:  # it stands or falls by other things than a copy does, so it has weights of its own throughout
                features["picks_up_word"] = self._rarest(set(message.terms).intersection(one.lemmas))
                results.append({"fits": True} | {f"fit_{name}": value for name, value in features.items()})
            else:
                features |= self._reply_features(one, message, in_context)
                results.append(features | self._match_features(one, message, in_context))
        return results

    def _message_features(self, message: Passage) -> Features:
        return {
            "message_asks": message.asks,
            "asks_about_world": message.asks and not message.address,
            "message_length": math.log(len(message.terms) + 1),
            "follows_question": message.context.question is not None,
        }

    def _reply_features(self, proposal: Proposal, message: Passage, in_context: bool) -> Features:
        part, words = proposal.part, set(filter(is_word, proposal.lemmas))
        said, own = {*message.terms, *part.terms}, set(part.terms) - part.borrowed
        is_short_answer = message.context.question and not message.asks and len(message.terms) <= SHORT_ANSWER
        return {
            "fits": False,
            "ignores_context": not part.borrowed and bool(is_short_answer or (in_context and not part.content)),
            "edited": proposal.origin == "edited",
            "composed": proposal.origin == "composed",
            "picks_up_word": self._rarest(words & said),
            "brings_in_word": self._rarest(words - said),
            "disclaims": self.language.disclaims(proposal.lemmas) and message.asks,
            "share_of_message": min(1, self._share(own, message.terms)),
            # `Я бегаю, а ты?` is not to be asked `А ты бегаешь?`
            "asks_what_was_told": message.asks and self.language.speaker in said and QUESTION in proposal.lemmas[-1],
            "reply_asks": QUESTION in proposal.lemmas[-1],
            "reply_length": math.log(len(words) + 1),
            "skips_question": message.asks and not part.asks,
            "completes_question": bool(part.borrowed) and part.asks,
            "completes_answer": bool(part.borrowed) and not part.asks,
            "bare_part": not (part.content or part.borrowed),
        }

    def _match_features(self, proposal: Proposal, message: Passage, in_context: bool) -> Features:
        if (match := proposal.match) is None:
            return {}
        language, exchange = self.language, match.exchange
        stored, reply = self.reader.read_stored(exchange.message), self.reader.read_stored(exchange.reply)
        # An edit is judged as if its exemplar had been about the new thing.
        swaps = {old: new for old, new in zip(reply.folded, proposal.lemmas, strict=True) if old != new}
        theirs, ours = {swaps.get(term, term) for term in exchange.terms.split()}, set(proposal.part.terms)
        words, said = set(filter(is_word, proposal.lemmas)), {*message.terms, *ours}
        unlike = self.exemplars.unlikeness
        missing = self._rarest(theirs - said)
        states_fact = any(lemma[0].isupper() or lemma[0].isdecimal() for lemma in reply.lemmas)
        guessed_gender = (stored.genders & reply.genders) - message.genders
        return {
            "same_message": (exchange.terms == " ".join(message.terms) and not in_context)
            * (1 if exchange.opens else 0.5),
            "same_terms": theirs == ours,
            "word_match": match.words,
            "meaning_match": match.meaning,
            "close_match": max(0, match.nearness - 0.6),
            "support": math.log(match.support),
            "breadth": math.log(match.breadth),
            "later_turn": not exchange.opens,
            "covered": self._share(ours & (theirs | words), ours),
            "unanswered_word": self._rarest(ours - theirs - words),
            "missing_word": missing,
            "own_word_missed": self._rarest(ours - proposal.part.borrowed - theirs - words),
            # The same again, where a word is forgiven as far as the other side has one like it.
            "unanswered_meaning": self._strangest(unlike(ours - theirs, theirs)),
            "missing_meaning": self._strangest(unlike(theirs - said, said)),
            "stray_meaning": self._strangest(unlike(words & theirs - said, said)),
            "unlike_swap": max(unlike(swaps.keys(), swaps.values()).values(), default=0),
            "stray_word": self._rarest(words & theirs - said),
            "borrowed_fact": missing * (states_fact and not language.disclaims(proposal.lemmas)),
            "other_mood": (QUESTION in ours) != (QUESTION in theirs),
            "other_person": (language.listener in ours) != (language.listener in theirs),
            "other_question": ours & language.question_words != theirs & language.question_words,
            "other_tense": bool(stored.genders) != bool(proposal.part.genders),  # the past is what shows gender
            "other_polarity": language.negations.isdisjoint(ours) != language.negations.isdisjoint(theirs),
            "guessed_gender": bool(guessed_gender),
            "wrong_gender": bool(guessed_gender and message.genders),
        }

    def _rarest(self, lemmas: Iterable[str]) -> float:
        return max(0, max(map(self.exemplars.index.rarity, lemmas), default=0) - COMMON) / (1 - COMMON)

    def _strangest(self, unlikeness: Mapping[str, float]) -> float:
        return max((far * self._rarest([lemma]) for lemma, far in unlikeness.items()), default=0)

    def _share(self, some: Iterable[str], whole: Iterable[str]) -> float:
        return self._mass(some) / max(self._mass(whole), 1e-6)

    def _mass(self, lemmas: Iterable[str]) -> float:
        return math.fsum(self.exemplars.index.rarity(lemma) ** 2 for lemma in set(lemmas))
