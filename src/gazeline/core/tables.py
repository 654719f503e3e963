"""CSV files as people and spreadsheets save them, and cells that stay text."""

import csv
import difflib
import io
import math
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from gazeline.core.errors import GazelineError
from gazeline.core.files import naming, require_file

MAX_TABLE_BYTES = 2_000_000_000
TITLE_LINES = 30
SAMPLED_ROWS = 2000
FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*")
WITH_DECIMALS = re.compile(r"[+-]?[\d.,]*([.,])\d+([eE][+-]?\d+)?")
PLAIN = re.compile(r"-?[0-9]{1,20}(\.[0-9]+)?")
UNKNOWN = {"", "na", "n/a", "nan", "#n/a", "null", "none", "-"}


def as_text(cell: str) -> str:
    """With an apostrophe in front if a spreadsheet would take the cell for a formula."""
    return f"'{cell}" if FORMULA.match(cell) and not PLAIN.fullmatch(cell) else cell


class RowWriter:
    """Ends rows with a line feed. Asked to do that, `csv` would not quote a carriage return."""

    def __init__(self, file: TextIO, delimiter: str = ",") -> None:
        self._file, self._row = file, io.StringIO()
        self._writer = csv.writer(self._row, delimiter=delimiter)

    def write(self, cells: Iterable[object]) -> None:
        """Flushed, so that an interrupted run keeps what it had."""
        self._row.seek(0)
        self._row.truncate()
        self._writer.writerow(cells)
        with naming(getattr(self._file, "name", "")):
            self._file.write(self._row.getvalue().removesuffix("\r\n") + "\n")
            self._file.flush()


def name_key(name: str) -> str:
    """The same for names that differ only in letter case, or in how an accent is encoded."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())


def file_named(name: str, folder: Path) -> Path:
    """From a table in that folder, which may have been written on another system."""
    spellings = [unicodedata.normalize(form, name.replace("\\", "/")) for form in ("NFC", "NFD")]
    paths = [folder / spelling for spelling in (name, *spellings)]
    return next((path for path in paths if os.path.isfile(path)), paths[1])  # noqa: PTH113


def column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().lower())


@dataclass(slots=True)
class Row:
    table: "Table"
    line: int
    cells: list[str]

    def error(self, problem: str) -> GazelineError:
        return GazelineError(f"{self.table.path}, line {self.line}: {problem}")

    def text(self, column: str, strip: bool = True) -> str:
        index = self.table.columns.get(column, len(self.cells))
        cell = self.cells[index] if index < len(self.cells) else ""
        cell = cell.strip() if strip else cell
        return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell

    def has(self, column: str) -> bool:
        return self.text(column).lower() not in UNKNOWN

    def file(self, column: str) -> Path:
        return file_named(self.text(column), self.table.path.parent)

    def optional(self, column: str) -> float | None:
        cell = self.text(column)
        if cell.lower() in UNKNOWN:
            return None
        if self.table.decimal_mark == "." and PLAIN.fullmatch(cell):
            return float(cell)
        plain = cell.replace("\N{MINUS SIGN}", "-")
        mark = self.table.decimal_mark
        if grouped := GROUPED.fullmatch(plain):
            is_plain_csv = (self.table.delimiter, grouped[1]) == (",", ".")
            if mark is None and not is_plain_csv and not column.endswith("_s"):  # seconds are small
                raise self.error(
                    f"{column} is {cell}, which may mean thousands or decimals. Save the numbers "
                    "without a thousands separator, and with other than three decimals."
                )
            mark = mark or grouped[1]
        elif decimals := WITH_DECIMALS.fullmatch(plain):
            mark = decimals[1]
        if "," in plain or mark == ",":
            plain = plain.replace("." if mark == "," else ",", "").replace(",", ".")
        try:
            value = float(re.sub(r"(?<=\d)[\s'’](?=\d{3})", "", plain))  # noqa: RUF001
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"{column} is {cell!r}, which is not a number.")
        return value

    def number(self, column: str) -> float:
        value = self.optional(column)
        if value is None:
            raise self.error(f"{column} has no value.")
        return value

    def whole(self, column: str) -> int:
        value = self.number(column)
        if value != int(value):
            raise self.error(f"{column} is {value}, which is not a whole number.")
        return int(value)


class Table:
    """Streams the rows under the first header that has all of one of the `layouts`' columns."""

    def __init__(self, path: Path, *layouts: Sequence[str]) -> None:
        require_file(path, MAX_TABLE_BYTES)
        self.path = path
        self._find_header(layouts)
        cells = {cell.strip() for row in islice(self, SAMPLED_ROWS) for cell in row.cells}
        marks = {
            found[1]
            for cell in cells
            if (found := WITH_DECIMALS.fullmatch(cell)) and not GROUPED.fullmatch(cell)
        }
        self.decimal_mark = marks.pop() if len(marks) == 1 else None

    def _records(self, delimiter: str) -> Iterator[tuple[int, list[str]]]:
        with self.path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
            try:
                for cells in reader:
                    yield reader.line_num, cells
            except UnicodeDecodeError:
                raise GazelineError(
                    f"{self.path} is not UTF-8 text. Save it as CSV UTF-8."
                ) from None
            except csv.Error as error:
                raise GazelineError(f"{self.path}, line {reader.line_num}: {error}.") from None

    def _find_header(self, layouts: Sequence[Sequence[str]]) -> None:
        nearest: tuple[int, list[str], list[str]] = (0, list(layouts[0]), [])
        for delimiter in ",;\t|":
            for line, cells in islice(self._records(delimiter), TITLE_LINES):
                names = [column_name(cell) for cell in cells]
                for layout in layouts:
                    missing = [name for name in layout if name not in names]
                    if len(layout) - len(missing) > nearest[0]:
                        others = [name for name in names if name not in layout]
                        nearest = len(layout) - len(missing), missing, others
                    if missing:
                        continue
                    if twice := [name for name in layout if names.count(name) > 1]:
                        raise GazelineError(f"{self.path} has two columns named {twice[0]}.")
                    self.delimiter, self._header_line, self._names = delimiter, line, names
                    self._layout = layout
                    self.columns = {name: index for index, name in enumerate(names) if name}
                    return
        expected = " or ".join(",".join(layout) for layout in layouts)
        _, (lacking, *_), others = nearest
        instead = "".join(f", but {name}" for name in difflib.get_close_matches(lacking, others, 1))
        raise GazelineError(
            f"{self.path} has no {lacking} column{instead}; its header needs {expected}."
        )

    def refuse_misspelt(self, optional: Sequence[str]) -> None:
        """A column that is nearly an optional one would otherwise be passed over in silence."""
        lacking = [name for name in optional if name not in self.columns]
        for column in self.columns.keys() - {*optional, *self._layout}:
            near = difflib.get_close_matches(column, lacking, 1, cutoff=0.8)
            if near := near or [name for name in lacking if name.rpartition("_")[0] == column]:
                raise GazelineError(f"{self.path} has the column {column}. Is {near[0]} meant?")
        if twice := [name for name in self.columns if self._names.count(name) > 1]:
            raise GazelineError(f"{self.path} has two columns named {twice[0]}.")

    def at_most(self, count: int) -> Iterator[Row]:
        for number, row in enumerate(self):
            if number == count:
                raise GazelineError(f"{self.path} has more than the limit of {count:,} rows.")
            yield row

    def numbers(self, rows: Sequence[Row], column: str) -> list[float | None]:
        """`Row.optional` of each row, far faster where the numbers are written plainly."""
        if (index := self.columns.get(column)) is None:
            return [None] * len(rows)
        if self.decimal_mark == ".":
            with suppress(ValueError, IndexError):
                found = [float(cell) if (cell := row.cells[index]) else None for row in rows]
                if math.isfinite(sum(filter(None, found))):
                    return found
        return [row.optional(column) for row in rows]

    def __iter__(self) -> Iterator[Row]:
        width, initial = max(self.columns.values()) + 1, self._names[0][:1]
        for line, cells in self._records(self.delimiter):
            if line <= self._header_line or not any(map(str.strip, cells)):
                continue
            may_be_header = cells[0].strip()[:1].lower() == initial
            if may_be_header and list(map(column_name, cells)) == self._names:
                continue  # files that were joined repeat their header
            row = Row(self, line, cells)
            if len(cells) > width and "".join(cells[width:]).strip():
                raise row.error("there are more cells than columns. Are decimal commas unquoted?")
            yield row
