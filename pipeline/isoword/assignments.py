"""Settings as users give them, in a YAML file or a mapping, checked one by one against their types."""

import difflib
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

import msgspec
import yaml

from isoword.errors import IsowordError
from isoword.settings import declared, setting_types

BOOLEANS = dict.fromkeys(["true", "yes", "on"], True) | dict.fromkeys(["false", "no", "off"], False)
NULLS = ("", "~", "null", "none")


class Assignment(NamedTuple):
    key: str  # dotted
    value: object
    origin: str = ""  # "file:line: ", for messages


def in_recipe(recipe: Path) -> Iterator[Assignment]:
    """The settings in a YAML file. Values are read as text, so YAML never guesses a type."""
    try:
        root = yaml.compose(recipe.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except IsADirectoryError:
        raise IsowordError(f"{recipe} is a folder, not a recipe; did you mean --corpus {recipe}?") from None
    except OSError as error:
        raise IsowordError(f"{recipe}: can't read this recipe: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = "Indent with spaces, and put quotes around a value that starts with {, [ or *."
        raise IsowordError(f"{recipe}:{line}: this isn't valid YAML: {error.problem}. {hint}") from None
    except yaml.YAMLError:
        raise IsowordError(f"{recipe}: a recipe must be YAML text, saved as UTF-8") from None
    if isinstance(root, yaml.MappingNode):
        yield from _in_section(root, recipe)
    elif root is not None:
        raise IsowordError(f"{recipe}:{root.start_mark.line + 1}: a recipe's lines read 'setting: value'")


def _in_section(section: yaml.MappingNode, recipe: Path, prefix: str = "") -> Iterator[Assignment]:
    for name, node in section.value:
        key, origin = f"{prefix}{name.value}", f"{recipe}:{name.start_mark.line + 1}: "
        if isinstance(node, yaml.MappingNode) and not prefix and key not in declared():
            yield from _in_section(node, recipe, f"{key}.")
        elif node.value != "" or key in declared():  # else a section with nothing in it
            yield Assignment(key, yaml.BaseLoader("").construct_object(node), origin)


def in_mapping(mapping: Mapping[str, Any], prefix: str = "") -> Iterator[Assignment]:
    """The settings in a mapping whose keys are dotted or nested."""
    for name, value in mapping.items():
        if isinstance(value, Mapping) and f"{prefix}{name}" not in declared():
            yield from in_mapping(value, f"{prefix}{name}.")
        else:
            yield Assignment(f"{prefix}{name}", value)


def checked(assignments: Iterable[Assignment]) -> dict[str, Any]:
    """Each value in its setting's type. One error names every mistake."""
    values: dict[str, Any] = {}
    problems = []
    for key, value, origin in assignments:
        if key not in declared():
            problems.append(origin + _why_unknown(key))
        elif key in values:
            problems.append(f"{origin}{key} is set twice")
        elif value == "" and (key == "out" or (declared()[key].is_input and not origin)):
            problems.append(f"{origin}{key} is empty")  # as from an unset shell variable
        else:
            try:
                values[key] = _converted(value, setting_types()[key])
            except ValueError:
                wanted = _in_words(setting_types()[key])
                problems.append(f"{origin}{key} must be {wanted}, not {value!r}")
    if problems:
        raise IsowordError("\n".join(problems))
    return values


def _why_unknown(key: str) -> str:
    if members := [known for known in declared() if known.startswith(f"{key}.")]:
        return f"{key} is a section; set one of {', '.join(members)}"
    namesakes = [known for known in declared() if known.endswith("." + key.rpartition(".")[2])]
    (nearest,) = difflib.get_close_matches(key.lower(), namesakes or declared(), n=1, cutoff=0)
    return f"unknown setting {key}; did you mean {nearest}?"


def _converted(value: object, annotation: Any) -> Any:
    """The first reading of `value` that msgspec accepts as the setting's type."""
    for reading in _readings(value):
        with suppress(msgspec.ValidationError):
            return msgspec.convert(reading, annotation)
    raise ValueError(value)


def _readings(value: object) -> Iterator[object]:
    """What a value may stand for: nothing, one thing, or a list such as "[75, 150]", "75,150" or "75"."""
    if isinstance(value, list | tuple):
        items = list(value)
    else:
        text = "" if value is None else str(value).strip()
        if text.lower() in NULLS:
            yield None
        for read in _READERS:
            with suppress(ValueError):
                yield read(_text(value))
        parts = text.removeprefix("[").removesuffix("]") if text[:1] + text[-1:] == "[]" else text
        items = [part.strip().strip("'\"") for part in parts.split(",") if part.strip()]
    for read in _READERS:
        with suppress(ValueError):
            yield list(dict.fromkeys(read(_text(item)) for item in items))


def _text(value: object) -> str:
    if isinstance(value, list | tuple | Mapping):
        raise ValueError(value)
    return str(value)


def _word(text: str) -> str | bool:
    word = text.strip().lower()
    return BOOLEANS.get(word, word)


def _number(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(text)
    return int(number) if number.is_integer() else number


_READERS: tuple[Callable[[str], object], ...] = (str, _word, _number)


def _in_words(annotation: Any) -> str:
    """The values that a setting takes."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated and arguments[0] is int:
        return f"a whole number from {arguments[1].ge} to {arguments[1].le}"
    if origin is Annotated:
        return _in_words(arguments[0])
    if origin is list:
        return f"a list, each item {_in_words(arguments[0])}"
    if origin is Literal:
        return arguments[0] if len(arguments) == 1 else f"one of {', '.join(arguments)}"
    if arguments:
        return " or ".join(map(_in_words, arguments))
    return {type(None): "null", str: "text", bool: "true or false", float: "a number"}[annotation]
