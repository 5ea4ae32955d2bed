"""Measuring agreement and chatbots."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import sacrebleu

from concorde.normalizer import ConcordeError, fold, is_word
from concorde.normalizer.tokens import FUSED
from concorde.pipeline.agreement.inflector import Inflector
from concorde.pipeline.agreement.template import is_template
from concorde.pipeline.agreement.vocabulary import commonest_form
from concorde.pipeline.chatbot import Chatbot
from concorde.pipeline.files.lines import extension, read_lines
from concorde.pipeline.generator.pieces import BACKWARD, FORWARD
from concorde.pipeline.generator.writer import Likelihood
from concorde.pipeline.lexicon import stored_list
from concorde.training.corpus.dialogues import is_dialogue_file, read_texts
from concorde.training.corpus.preparation import read_pairs

MOST_WORDS = 20
"""Longer lines are left out, as in the paper."""
LENGTH_STEP = 15


def evaluate_agreement(inflector: Inflector, path: Path, *, by_length: bool = False) -> dict[str, Any]:
    """Word and sentence accuracy from the lexicon's first-guess lemmas, beside two baselines.

    Of dialogues, the turns that follow a question mark are measured, with that question and without it.
    """
    if extension(path) == ".tsv" and is_template(next(read_lines(path, inflector.normalizer.lang), "")):
        return _evaluate_templates(inflector, path)
    normalizer, dialogues = inflector.normalizer, is_dialogue_file(path)
    questions, lines = [], []
    for turns in read_texts(path, normalizer.lang):
        for question, turn in pairwise(["", *turns]):
            tokens = normalizer.tokenize(turn)
            if 0 < len(_marks(tokens, tokens)) <= MOST_WORDS and (not dialogues or "?" in question):
                questions.append(question)
                lines.append(tokens)
    if not lines:
        wanted = "reply to a question" if dialogues else "line"
        raise ConcordeError(f"{path} has no {wanted} of 1 to {MOST_WORDS} words; there is nothing to measure.")
    lemmas = [list(map(normalizer.lookup, tokens)) for tokens in lines]
    alone = list(map(inflector.lemma_line, lemmas))
    baselines = {"copy": accuracy(lemmas, lines)}
    if inflector.vocabulary.inventory.forms:
        baselines["most_frequent_form"] = accuracy([list(map(commonest_form, line.slots)) for line in alone], lines)
    if dialogues:
        baselines["without_question"] = accuracy(inflector.words(alone), lines)
    guesses = inflector.words(list(map(inflector.lemma_line, lemmas, questions)))
    return {"lines": len(lines), **accuracy(guesses, lines), "baselines": baselines} | (
        {"by_length": _by_length(guesses, lines)} if by_length else {}
    )


def _by_length(guesses: Sequence[Sequence[str]], lines: Sequence[Sequence[str]]) -> dict[int, dict[str, float]]:
    """Accuracy on the lines that have up to each multiple of `LENGTH_STEP` characters, and more than the one before."""
    groups = defaultdict[int, list[int]](list)
    for i, tokens in enumerate(lines):
        groups[LENGTH_STEP * math.ceil(len(" ".join(tokens)) / LENGTH_STEP)].append(i)
    return {
        length: {"lines": len(own), **accuracy([guesses[i] for i in own], [lines[i] for i in own])}
        for length, own in sorted(groups.items())
    }


def _evaluate_templates(inflector: Inflector, path: Path) -> dict[str, Any]:
    """Each line is a template, a TAB, and the sentence that it should give."""
    rows = [line.partition("\t") for line in read_lines(path, inflector.normalizer.lang) if line.strip()]
    guesses = inflector.agree_batch([template for template, _, _ in rows])
    right = sum(fold(guess) == fold(sentence) for guess, (_, _, sentence) in zip(guesses, rows, strict=True))
    copied = sum(fold(template.replace("{", "").replace("}", "")) == fold(sentence) for template, _, sentence in rows)
    return {"lines": len(rows), "exact": percent(right, len(rows)), "baselines": {"copy": percent(copied, len(rows))}}


def accuracy(guesses: Sequence[Sequence[str]], lines: Sequence[Sequence[str]]) -> dict[str, float]:
    """The percentage of words right, and of lines with every word right, without punctuation, case or ё."""
    marks = list(map(_marks, guesses, lines))
    return {
        "word": percent(sum(map(sum, marks)), sum(map(len, marks))),
        "sentence": percent(sum(map(all, marks)), len(marks)),
    }


def _marks(guesses: Sequence[str], tokens: Sequence[str]) -> list[bool]:
    """Whether each word is right. A contraction such as `au` is one word, and right only if both its tokens are."""
    marks: list[bool] = []
    for guess, token in zip(guesses, tokens, strict=True):
        if is_word(token):
            so_far = marks.pop() if marks and token.startswith(FUSED) else True
            marks.append(so_far and fold(guess) == fold(token))
    return marks


def evaluate_chatbot(chatbot: Chatbot, path: Path) -> dict[str, Any]:
    """The generator's perplexity on a file's exchanges, and the variety, chrF and origins of the bot's own replies."""
    pairs = list(read_pairs(path, chatbot.lang, lexicon=stored_list(chatbot.folder)))
    if not pairs:
        raise ConcordeError(f"{path} has no usable exchange; there is nothing to measure.")
    answers = chatbot.answer([pair.exchange.message for pair in pairs])
    replies = [list(filter(is_word, chatbot.reader.normalizer.tokenize(fold(answer.reply)))) for answer in answers]
    if chatbot.systems == ["character"]:
        generator, texts = chatbot.character.generator, [[text.split() for text in pair.exchange[:2]] for pair in pairs]
    else:
        generator, texts = chatbot.generator, [[list(pair.terms), list(pair.reply)] for pair in pairs]
    names = "copied", "edited", "composed", "stock", *(["faq"] if chatbot.faq else [])
    origins = Counter[str](answer.origin for answer in answers)
    return {
        "exchanges": len(pairs),
        "perplexity": _perplexity(generator.score(FORWARD, [(message, reply) for message, reply in texts])),
        "backward_perplexity": _perplexity(generator.score(BACKWARD, [(reply, message) for message, reply in texts])),
        "distinct_1": _distinct(word for words in replies for word in words),
        "distinct_2": _distinct(pair for words in replies for pair in pairwise(words)),
        "chrf": round(
            sacrebleu.corpus_chrf([one.reply for one in answers], [[p.exchange.reply for p in pairs]]).score, 2
        ),
        "origins": {name: percent(origins[name], len(pairs)) for name in names},
    }


def _perplexity(scores: Sequence[Likelihood]) -> float:
    return round(math.exp(-sum(score.total for score in scores) / sum(score.pieces for score in scores)), 2)


def _distinct(items: Iterable[object]) -> float:
    counts = Counter(items)
    return percent(len(counts), counts.total())


def percent(part: int, whole: int) -> float:
    """A share, to two decimals."""
    return round(100 * part / max(whole, 1), 2)
