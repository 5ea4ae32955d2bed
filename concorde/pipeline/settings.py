"""Frozen dataclasses from the tables of recipes and model folders."""

from collections.abc import Mapping
from typing import Any, TypeVar

from concorde.normalizer import ConcordeError

T = TypeVar("T")


def read_settings(kind: type[T], table: Mapping[str, Any], where: str) -> T:
    """Build settings whose fields all have defaults, refusing an unknown name or a value of the wrong type."""
    defaults = vars(kind())
    if not isinstance(table, Mapping):
        raise ConcordeError(f"{where} must be a table of settings.")
    for name, value in table.items():
        if name not in defaults:
            raise ConcordeError(f"{where} has no setting {name!r}; the settings are: {', '.join(defaults)}.")
        expected = type(defaults[name])
        if type(value) is not expected and (expected, type(value)) != (float, int):
            raise ConcordeError(f"{where}: {name} must be of type {expected.__name__}, not {value!r}.")
        if expected is int and value < (least := min(1, defaults[name])):
            raise ConcordeError(f"{where}: {name} must be at least {least}, not {value}.")
    return kind(**table)
