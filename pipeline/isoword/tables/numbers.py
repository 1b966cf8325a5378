"""Numbers in the cells of a user's table."""

import re
from collections.abc import Iterable
from contextlib import suppress

# 1,234 may be a thousand or about one. No other number with a comma is in doubt.
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
DECIMAL_COMMA = re.compile(r"[-+−]?\d*,\d+([eE][-+]?\d+)?")


def has_decimal_commas(cells: Iterable[str]) -> bool:
    """Whether some cell shows that a comma is the decimal mark."""
    return any(DECIMAL_COMMA.fullmatch(cell) and not THOUSANDS.fullmatch(cell) for cell in cells)


def parse_number(cell: str, *, decimal_commas: bool) -> float:
    """Raises ValueError with a reason that the user can act on."""
    if decimal_commas and "." in cell:
        raise ValueError(f"{cell!r} has a point, where other numbers have a decimal comma")
    text = cell.replace("−", "-").replace("∞", "inf")
    try:
        return float(text.replace(",", ".") if decimal_commas else text)
    except ValueError:
        if THOUSANDS.fullmatch(cell):
            choices = f"{cell.replace(',', '')} or {cell.replace(',', '.')}"
            raise ValueError(f"{cell!r} is ambiguous; write {choices}") from None
        raise ValueError(f"{cell!r} is not a plain number" if cell else "the cell is empty") from None


def parse_numbers(cells: list[str], *, decimal_commas: bool) -> list[float]:
    """A row of cells, quickly where they are all plain."""
    if not decimal_commas:
        with suppress(ValueError):
            return list(map(float, cells))
    return [parse_number(cell, decimal_commas=decimal_commas) for cell in cells]


def is_number(cell: str) -> bool:
    try:
        parse_number(cell, decimal_commas="," in cell)
    except ValueError:
        return False
    return True
