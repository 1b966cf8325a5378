"""Turning a value, or the text that a user typed for it, into the type that a setting declares."""

import difflib
import math
import os
from collections.abc import Iterable
from contextlib import suppress
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
NULLS = ("", "~", "null", "none")


def coerce(value: object, kind: Any) -> Any:
    """`value` as the annotation `kind`. Raises ValueError if it is no such thing."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        for option in sorted(arguments, key=lambda option: option is not NoneType):
            with suppress(ValueError):
                return coerce(value, option)
    elif origin is list:
        return list(dict.fromkeys(coerce(item, arguments[0]) for item in _items(value)))
    elif not isinstance(value, list | tuple | dict):
        text = os.fspath(value) if isinstance(value, os.PathLike) else str(value)
        word = text.strip().lower()
        if kind is NoneType and word in NULLS:
            return None
        if kind is str:
            return text
        if kind is bool and word in BOOLEANS:
            return BOOLEANS[word]
        if kind is float and math.isfinite(float(word)):
            return float(word)
        if origin is Literal and word in arguments:
            return word
        if origin is Annotated and float(word).is_integer() and int(float(word)) in arguments[1]:
            return int(float(word))
    raise ValueError(value)


def describe(kind: Any) -> str:
    """The values of the annotation `kind`, in words."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return " or ".join(describe(option) for option in arguments)
    if origin is list:
        return f"a list, each item {describe(arguments[0])}"
    if origin is Literal:
        return arguments[0] if len(arguments) == 1 else f"one of {', '.join(arguments)}"
    if origin is Annotated:
        return f"a whole number from {arguments[1][0]} to {arguments[1][-1]}"
    return {NoneType: "null", str: "text", bool: "true or false", float: "a number"}[kind]


def nearest(name: str, names: Iterable[str]) -> str:
    """The one of `names` most like `name`."""
    return max(names, key=lambda other: difflib.SequenceMatcher(None, name.lower(), other).ratio())


def _items(value: object) -> Iterable[object]:
    """The items of a list, or of text such as "[75, 150]", "75,150" or "75"."""
    if isinstance(value, list | tuple):
        return value
    text = "" if value is None else str(value).strip()
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    return [item.strip().strip("'\"") for item in text.split(",") if item.strip()]
