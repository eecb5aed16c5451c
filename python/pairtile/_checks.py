"""Checks of plain arguments. The core reads 0 as "the default", so a 0 of the user's must never reach it."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, TypeVar

from sklearn.utils import check_random_state

from ._library import lib

T = TypeVar("T")


def number(value: Any, name: str) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise ValueError(f"{name} is {value!r}; it must be a finite number")
    return float(value)


def positive(value: Any, name: str) -> float:
    if number(value, name) <= 0:
        raise ValueError(f"{name} is {value!r}; it must be above 0")
    return float(value)


def not_negative(value: Any, name: str) -> float:
    if number(value, name) < 0:
        raise ValueError(f"{name} is {value!r}; it must be 0 or more")
    return float(value)


def zero_allowed(value: Any, name: str) -> float:
    """For an option of the core whose default is not 0."""
    return not_negative(value, name) or float(lib.PT_ZERO)


def count(value: Any, name: str, least: int = 1) -> int:
    if not isinstance(value, Integral) or not least <= int(value) < 2**31:
        raise ValueError(f"{name} is {value!r}; it must be a whole number from {least} to {2**31 - 1}")
    return int(value)


def choice(value: Any, name: str, choices: Mapping[Any, T]) -> T:
    if not isinstance(value, str | None) or value not in choices:
        raise ValueError(f"{name} is {value!r}; it must be one of {', '.join(map(repr, choices))}")
    return choices[value]


def seed_of(random_state: Any) -> int:
    """A whole number is the seed itself, so that it means what a job's "seed" does."""
    if isinstance(random_state, Integral):
        return count(random_state, "random_state", least=0)
    return int(check_random_state(random_state).randint(2**31 - 1))
