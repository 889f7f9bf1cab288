"""The rows of a sheet or a CSV file that are no reviews: empty ones, the header again, totals."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fervor.errors import FervorError
from fervor.files.dates import parse_time
from fervor.files.layout import Tell
from fervor.files.names import rank
from fervor.files.table import Table, to_list

SUMS = "(?:grand |sub-?)?total[se]?|sum|summe|gesamt|somme|suma|totaal|razem|итого|合計|count"
MEANS = "average|avg|mean|durchschnitt|mittelwert|moyenne|promedio|media"
LABEL = rf"(?i)^\s*(?:({SUMS})|{MEANS})( ratings?| reviews| score)?[\s:]*(\(?\d[\d.,]*( \w+)?\)?)?$"
FIGURE = re.compile(
    rf"(?i)(({SUMS}|{MEANS}|n)( of)?)?\W*([\d.,]+%?( (?!star)\w+)?)?"
)  # "2 reviews"
# A spreadsheet would run such a cell, so Fervor's own CSV has an apostrophe before it.
FORMULA = r"(\s*[=+@＝＋－＠-]|[\t\r])"


def only_reviews(tables: Iterator[pa.RecordBatch], tell: Tell) -> Iterator[Table]:
    skipped: Counter[str] = Counter()
    for table in tables:
        names, rows = table.column_names, _suspects(table)
        if len(rows):
            cells = zip(*map(to_list, table.take(rows).columns), strict=True)
            kinds = [_kind([(cell or "").strip("\ufeff ") for cell in row], names) for row in cells]
            skipped.update(filter(None, kinds))
            table = table.take(np.delete(np.arange(len(table)), rows[list(map(bool, kinds))]))
        if "p_very_negative" in names:
            plain = [pc.replace_substring_regex(c, f"^'{FORMULA}", r"\1") for c in table.columns]
            table = pa.record_batch(plain, names)
        yield table
    for kind, count in skipped.items():
        tell(f"Skipped {count:,} {kind} row(s).")


def _suspects(table: pa.RecordBatch) -> np.ndarray:
    """A quick first look, at each row's first filled cell."""
    first = table.column(0).fill_null("")
    for cells in table.columns[1:]:
        if not (empty := pc.equal(first, "")).true_count:
            break
        first = pc.if_else(empty, cells.fill_null(""), first)
    names = "|".join(re.escape(name.strip()) for name in table.column_names)
    found = pc.match_substring_regex(first, rf'(?i)^[\x{{feff}}"]*\s*(?:{names}|)["\s]*$|{LABEL}')
    return np.flatnonzero(found.to_numpy(zero_copy_only=False))


def _kind(row: list[str], names: list[str]) -> str | None:
    filled = {name: cell for name, cell in zip(names, row, strict=True) if cell}
    if not filled:  # in a lone column, it is a review with no text
        return "empty" if len(names) > 1 else None
    header = [name.strip().lower() for name in names if name.strip()]
    cells = [cell.strip('"').lower() for cell in filled.values()]
    if cells == header:
        return "repeated header"
    if sorted(cells) == sorted(header):
        raise FervorError(
            f"The header comes again in another order: {', '.join(filled.values())[:200]}. "
            "Save each part as a file of its own, and give them all."
        )
    (name, label), *others = filled.items()
    if not (match := re.match(LABEL, label)):
        return None
    is_words = rank(name, "text") is not None or rank(name, "title") is not None
    if is_words and not (match[2] or (match[1] and (others or match[3]))):
        return None  # "Average" is also a review
    figures = all(FIGURE.fullmatch(cell) and not parse_time(cell, True) for _, cell in others)
    return "totals" if figures else None
