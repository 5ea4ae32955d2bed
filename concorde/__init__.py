"""Concorde: a chatbot for inflected languages.

Names are imported on first use, so that `import concorde` and `concorde --help` don't wait for torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from concorde.bot.batch.job import TableOptions as TableOptions
    from concorde.bot.batch.job import answer_table as answer_table
    from concorde.normalizer import ConcordeError as ConcordeError
    from concorde.normalizer import Normalizer as Normalizer
    from concorde.normalizer import get_normalizer as get_normalizer
    from concorde.pipeline.agreement.inflector import Inflector as Inflector
    from concorde.pipeline.answers import Answer as Answer
    from concorde.pipeline.answers import Candidate as Candidate
    from concorde.pipeline.answers import Turn as Turn
    from concorde.pipeline.chatbot import Chatbot as Chatbot
    from concorde.pipeline.conversation import Conversation as Conversation
    from concorde.pipeline.reinflection.reinflector import Reinflector as Reinflector
    from concorde.pipeline.style.base import Style as Style
    from concorde.training.api import evaluate as evaluate
    from concorde.training.api import train as train
    from concorde.training.corpus.base import ReadOptions as ReadOptions

_HOMES = {
    "Answer": "pipeline.answers",
    "Candidate": "pipeline.answers",
    "Chatbot": "pipeline.chatbot",
    "ConcordeError": "normalizer",
    "Conversation": "pipeline.conversation",
    "Inflector": "pipeline.agreement.inflector",
    "Normalizer": "normalizer",
    "ReadOptions": "training.corpus.base",
    "Reinflector": "pipeline.reinflection.reinflector",
    "Style": "pipeline.style.base",
    "TableOptions": "bot.batch.job",
    "Turn": "pipeline.answers",
    "answer_table": "bot.batch.job",
    "evaluate": "training.api",
    "get_normalizer": "normalizer",
    "train": "training.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'concorde' has no attribute {name!r}")
    return getattr(import_module(f"concorde.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
