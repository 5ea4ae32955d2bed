"""Fitting the ranking weights to labelled candidates."""

import json
import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from concorde.normalizer import ConcordeError
from concorde.pipeline.answers import System
from concorde.pipeline.chatbot import MESSAGES_AT_ONCE, Chatbot
from concorde.pipeline.folder import ModelFolder
from concorde.pipeline.ranking import MMI_PART, PART, RankingSettings
from concorde.training.corpus.dialogues import read_records
from concorde.training.regression import fit_logistic
from concorde.training.run import Run

log = logging.getLogger(__name__)

WORTH = {0: 0.0, 1: 0.8, 2: 1.0}
"""What a label counts for: not sensible, sensible but generic, sensible and specific."""
FEWEST_LABELS = 100
PENALTY = 2.0

Labels = dict[str, dict[str, int]]
"""For each message, the label of each reply."""


def train_ranking(run: Run) -> None:
    """Fit the ranking of the chatbot in the run's folder to labelled replies."""
    folder, labels = ModelFolder.open(run.out), Labels()
    for path in run.files:
        for message, replies in _read_labels(path, folder.lang):
            labels.setdefault(message, {}).update(replies)
    chatbot = Chatbot(folder, str(run.device))
    rows, worth = _labelled_candidates(chatbot, labels, "pipeline")
    if len(rows) < FEWEST_LABELS:
        raise ConcordeError(
            f"Only {len(rows)} of this model's candidates have a label; label at least {FEWEST_LABELS}."
        )
    folder.write(PART, replace(fit_weights(rows, worth), threshold=chatbot.ranking.threshold), {})
    rows, worth = _labelled_candidates(chatbot, labels, "paper")
    if len(rows) >= FEWEST_LABELS:
        folder.write(
            MMI_PART, fit_weights([{name: row[name] for name in ("forward", "backward")} for row in rows], worth), {}
        )


def _read_labels(path: Path, lang: str) -> Iterator[tuple[str, dict[str, int]]]:
    """One `{"message": ..., "labels": {reply: 0, 1 or 2}}` a line."""
    for where, record in read_records(path, lang):
        message, replies = record.get("message"), record.get("labels")
        if not (
            isinstance(message, str) and isinstance(replies, dict) and all(n in (0, 1, 2) for n in replies.values())
        ):
            example = json.dumps({"message": "...", "labels": {"a reply": 2}})
            raise ConcordeError(f"{path}, {where} is not a labelled message; write {example}, with labels 0, 1 or 2.")
        yield message, replies


def _labelled_candidates(
    chatbot: Chatbot, labels: Labels, system: System
) -> tuple[list[dict[str, float]], list[float]]:
    """The features and the worth of those of a system's candidates that have a label."""
    rows, worth, messages = [], [], list(labels)
    for start in range(0, len(messages), MESSAGES_AT_ONCE):
        chunk = messages[start : start + MESSAGES_AT_ONCE]
        for message, ranked in zip(
            chunk, chatbot.rank(list(map(chatbot.reader.read, chunk)), system, exhaustive=True), strict=True
        ):
            for one, text in zip(ranked, chatbot.wording.texts([one.proposal for one in ranked]), strict=True):
                if text in labels[message]:
                    rows.append(one.evidence.features)
                    worth.append(WORTH[labels[message][text]])
    log.info("%d of the %s system's candidates have a label.", len(rows), system)
    return rows, worth


def fit_weights(rows: list[dict[str, float]], worth: list[float]) -> RankingSettings:
    """A logistic regression with a small ridge penalty. A feature that a row lacks stands at its mean."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    table = np.array([[row.get(name, np.nan) for name in names] for row in rows], float)
    means, spreads = np.nanmean(table, 0), np.nanstd(table, 0) + 1e-6
    inputs, targets = np.nan_to_num((table - means) / spreads), np.array(worth)
    bias, *weights = fit_logistic(np.column_stack([np.ones(len(rows)), inputs]), targets, PENALTY)
    return RankingSettings(
        bias=round(float(bias), 4),
        weights={name: round(float(w / s), 4) for name, w, s in zip(names, weights, spreads, strict=True)},
        means={name: round(float(mean), 4) for name, mean in zip(names, means, strict=True)},
    )
