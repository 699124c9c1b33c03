"""What `for_each` goes through: texts, or rows that are in the step or in a file."""

import json
from collections.abc import Collection
from pathlib import Path

from ..config.cases import Row, read_rows
from ..config.variables import literal, names_in
from ..config.yaml_file import Location
from ..core.errors import VoloError
from .syntax import MAX_ROUNDS, Step
from .units import Unit


class Table:
    def __init__(self, unit: Unit, step: Step, at: Location) -> None:
        self._prefix = f"{step.as_}." * bool(step.as_)
        self.path: Path | None = None
        self._rows: list[Row] = []
        if isinstance(step.for_each, str):
            self.path = unit.path.parent / step.for_each
            try:
                self._rows = self._read(self.path, unit, step)
            except VoloError as error:
                raise unit.file.error(at, str(error)) from error
        else:
            for index, item in enumerate(step.for_each or ()):
                if isinstance(item, str):
                    self._prefix, item = "", {step.as_ or "": item}
                self._rows.append(Row(f"{unit.file.source}:{unit.file.line((*at, index))}", item))
        self._columns = {self._prefix + column: column for row in self._rows for column in row.values}
        self.names = frozenset(self._columns if self._rows else filter(None, [step.as_]))
        """The variables that a round has."""

    def rounds(self, used: Collection[str], outer: Collection[str]) -> list[dict[str, str]]:
        """The template of each variable in `used`. Where a row has no value, one of the `outer` variables stands in."""
        columns = {name: column for name, column in self._columns.items() if name in used}
        return [{name: self._template(row, column, outer) for name, column in columns.items()} for row in self._rows]

    def _template(self, row: Row, column: str, outer: Collection[str]) -> str:
        value = row.values.get(column)
        if value is not None and (value.strip() or not self.path):
            return literal(value) if self.path else value
        if column not in outer:  # or a row of totals would be typed in
            advice = "if that is meant, give it one under `variables`"
            raise VoloError(f"{row.place}: this row has no value for `{column}`; {advice}")
        return f"${{{column}}}"

    def _read(self, path: Path, unit: Unit, step: Step) -> list[Row]:
        written = [step.written(), *(unit.description(name).written() for name in unit.elements)]
        names = names_in(json.dumps(written, ensure_ascii=False))
        used = {name.removeprefix(self._prefix) for name in names if name.startswith(self._prefix)}
        if not 0 < len(rows := read_rows(path, used, (), "row")) <= MAX_ROUNDS:
            raise VoloError(f"{path} must have 1 to {MAX_ROUNDS:,} rows, and has {len(rows):,}")
        return rows
