"""Rows of variables, for a task's `cases` and a flow's `for_each`."""

import csv
import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..core.errors import VoloError
from ..core.hashes import screenshot_hash
from .variables import is_password

ROW_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson")
MAX_CASES = 1000
MAX_BYTES = 4 << 20
_LONGEST_NAME = 40
_NAMING = ("case", "Case", "id", "Id", "ID", "name", "Name")
_SEPARATORS = ",;\t|"


class Row(NamedTuple):
    place: str
    """Its file and line."""
    values: dict[str, str]


def read_rows(path: Path, used: Collection[str], needed: Collection[str], what: str = "case") -> list[Row]:
    """`used` are the variables that the task or flow names, and `needed` those to which nothing else gives a value."""
    if path.suffix.lower() not in ROW_SUFFIXES:
        raise VoloError(f"cannot read the {what}s {path}: save them as .csv, .tsv or .jsonl")
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise VoloError(f"{path} is larger than {MAX_BYTES:,} bytes")
        text = content.decode(json.detect_encoding(content))
    except OSError as error:
        raise VoloError(f"cannot read the {what}s {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = content[: error.start].count(b"\n") + 1
        raise VoloError(f"{path}:{line}: this is not UTF-8; in a spreadsheet, save it as CSV UTF-8") from error
    is_table = path.suffix.lower().endswith("sv")
    return list(_table_rows(path, text, used, needed, what) if is_table else _json_rows(path, text))


def named(rows: Sequence[Row], in_goal: Sequence[str]) -> dict[str, Row]:
    """By one value, or where that is not enough by all. So a row keeps its recording as rows and columns move."""
    order = dict.fromkeys([*_NAMING, *in_goal, *sorted({name for row in rows for name in row.values})])
    told = [[value for name in order if (value := row.values.get(name)) and not is_password(name)] for row in rows]
    names = [slug(next(iter(values), "")) for values in told]
    for longer in (lambda values: slug(" ".join(values)), _with_digest):
        uses = Counter(names)
        names = [name if name and uses[name] == 1 else longer(each) for name, each in zip(names, told, strict=True)]
    found: dict[str, Row] = {}
    for name, row in zip(names, rows, strict=True):
        if (first := found.setdefault(name, row)) is not row:
            raise VoloError(
                f"{row.place}: this case is the same as that at {first.place}; drop it, or name each in a column"
            )
    return found


def slug(text: str) -> str:
    """Fit for a file's name on any system."""
    return re.sub(r"[\W_]+", "-", unicodedata.normalize("NFC", text).casefold())[:_LONGEST_NAME].strip("-")


def _with_digest(values: Sequence[str]) -> str:
    return f"{slug(' '.join(values))}-{screenshot_hash(repr(values))[:6]}".lstrip("-")


def _json_rows(path: Path, text: str) -> Iterator[Row]:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line, parse_int=str, parse_float=str, parse_constant=str)  # 18.00 stays as typed
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise VoloError(f'{path}:{number}: each line must be one JSON object, such as {{"name": "Ada"}}')
        values = {}
        for name, value in row.items():
            if isinstance(value, list | dict):
                raise VoloError(f"{path}:{number}: `{name}` must be text or a number")
            values[name] = json.dumps(value) if isinstance(value, bool) else value or ""
        yield Row(f"{path}:{number}", values)


def _table_rows(path: Path, text: str, used: Collection[str], needed: Collection[str], what: str) -> Iterator[Row]:
    spellings = {slug(name): name for name in used}

    def names_of(cells: Sequence[str]) -> list[str]:
        return [cell if cell in used else spellings.get(slug(cell), cell) for cell in cells]

    def fit(cells: Sequence[str]) -> tuple[int, int]:
        """The heading is the first row that names most of the task's variables. A title may stand above it."""
        known = len(set(names_of(cells)) & set(used))
        return known, 0 if known else min(sum(map(bool, cells)), 2)

    tables = [_cells(path, text, separator, strict=False) for separator in _SEPARATORS]
    candidates = [(separator, *row) for separator, rows in zip(_SEPARATORS, tables, strict=True) for row in rows[:20]]
    if not candidates:
        return
    separator, start, heading = max(candidates, key=lambda each: (fit(each[2]), -each[1]))
    names = names_of(heading)
    if missing := sorted(set(needed) - set(names)):
        raise VoloError(
            f"{path}:{start}: no column is headed `{missing[0]}`; there are {', '.join(filter(None, heading))}"
        )
    if twice := [name for name, uses in Counter(filter(None, names)).items() if uses > 1]:
        raise VoloError(f"{path}:{start}: two columns are headed `{twice[0]}`")
    last = max(place for place, name in enumerate(names) if name)
    for line, cells in _cells(path, text, separator, strict=True):
        if line <= start or cells == heading:
            continue
        if any(cells[last + 1 :]):
            raise VoloError(f"{path}:{line}: it has more values than headings; a value with {separator!r} needs quotes")
        if len(cells) == 1 < sum(map(bool, names)):
            raise VoloError(f"{path}:{line}: it has one value, {cells[0]!r}, and no {separator!r}; is it a {what}?")
        values = zip(names, [*cells, *[""] * len(names)], strict=False)
        yield Row(f"{path}:{line}", {name: value for name, value in values if name})


def _cells(path: Path, text: str, separator: str, *, strict: bool) -> list[tuple[int, list[str]]]:
    """The rows that hold anything, each with its last line."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise VoloError(f"{path}:{reader.line_num}: not valid CSV, perhaps for a stray quote: {error}") from error
    return [(line, cells) for line, cells in rows if any(cells)]
