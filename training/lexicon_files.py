"""Count tables and lexicons as files, in the columns that the 2018 paper's authors used."""

import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from fervor.errors import FervorError
from fervor.files.columns import named
from fervor.files.formats import tables
from fervor.files.layout import Layout
from training.lexicon import Counts, Lexicon, Lexicons
from training.tagging import ADJECTIVE, ADVERB, Term

COUNT_COLUMNS = ("Word", "Tag", "Category", "Freq", "Total", "Corpus")
LEXICON_COLUMNS = ("W", "Tag", "Class", "D(x)")
MAX_CATEGORIES = 1000
# Not a point: "1.000" may be one or a thousand.
_THOUSANDS = re.compile(r"[,\s](?=\d{3}\b)")
_WHOLE = re.compile(r"\d{1,15}(\.00?)?|\d(\.\d+)?e\+?0?\d", re.IGNORECASE)


def read_counts(paths: Iterable[str], layout: Layout) -> Iterator[Counts]:
    """The adjectives and adverbs of each corpus. Its scale, unless given, is its top category."""
    frequencies: dict[str, dict[Term, dict[int, int]]] = defaultdict(lambda: defaultdict(dict))
    totals: dict[str, dict[int, int]] = defaultdict(dict)
    for path in paths:
        for word, tag, *numbers, name in _rows(path, COUNT_COLUMNS, layout):
            corpus, row = name.lower(), f"{path}, row of {word!r} in {name!r}"
            category, frequency, total = _whole_numbers(numbers, row)
            if not 1 <= category <= (layout.scale or MAX_CATEGORIES) or frequency > total:
                raise FervorError(
                    f"{row}: Category is {category}, Freq {frequency} and Total {total}. Category "
                    "must be a rating from 1 to the top of the scale, and Freq from 0 to Total."
                )
            if totals[corpus].setdefault(category, total) != total:
                raise FervorError(
                    f"{row}: Total is {total}, but {totals[corpus][category]} in an earlier row of "
                    f"category {category}. It is the same for all words of a category and corpus."
                )
            # What starts with a mark is no word, and a spreadsheet might run it as a formula.
            if tag.upper() in (ADJECTIVE, ADVERB) and word[:1].isalnum():
                counted = frequencies[corpus][Term(word.lower(), tag.upper())]
                counted[category] = counted.get(category, 0) + frequency
    if not frequencies:
        raise FervorError(
            f"The counts have no row with the Tag {ADJECTIVE} or {ADVERB}. A lexicon is made of "
            f"adjectives, tagged {ADJECTIVE}, and adverbs, tagged {ADVERB}."
        )
    for corpus, terms in frequencies.items():
        categories = range(1, (layout.scale or max(totals[corpus])) + 1)
        table = [[row.get(c, 0) for c in categories] for row in [*terms.values(), totals[corpus]]]
        yield Counts(corpus, list(terms), np.array(table[:-1]), np.array(table[-1]))


def read_lexicon(path: Path) -> Lexicon:
    rows = _rows(path, LEXICON_COLUMNS, Layout())
    return {Term(word.lower(), tag): float(weight) for word, tag, _, weight in rows}


def write_lexicons(lexicons: Lexicons, folder: Path) -> None:
    """Each is ranked from its most extreme term down."""
    folder.mkdir(parents=True, exist_ok=True)
    ends = [("very-neg.csv", "MN", -1), ("very-pos.csv", "MP", 1)]
    for lexicon, (name, extreme, sign) in zip(lexicons, ends, strict=True):
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(LEXICON_COLUMNS)
            for rank, term in sorted((-sign * weight, term) for term, weight in lexicon.items()):
                kind = extreme if rank < 0 else f"N{extreme}"
                writer.writerow([*term, kind, f"{lexicon[term]:.12f}"])


def _rows(path: str | Path, columns: Sequence[str], layout: Layout) -> Iterator[list[str]]:
    # The header is the row that names the text, which here is the word.
    for table in tables(path, replace(layout, text_column=columns[0])):
        names = {column: name for column in columns if (name := named(table, column))}
        if missing := [column for column in columns if column not in names]:
            raise FervorError(
                f"{path} has no column {', '.join(missing)}. It needs {','.join(columns)}, "
                f"and has {','.join(table.column_names)}."
            )
        cells = (table[name].to_pylist() for name in names.values())
        for row in zip(*cells, strict=True):
            if any(row):
                yield [unicodedata.normalize("NFKC", cell or "").strip() for cell in row]


def _whole_numbers(cells: list[str], row: str) -> list[int]:
    numbers = [_THOUSANDS.sub("", cell) for cell in cells]
    if not all(map(_WHOLE.fullmatch, numbers)):
        raise FervorError(
            f"{row}: Category, Freq and Total are {', '.join(map(repr, cells))}. "
            "Write them as whole numbers, such as 1250."
        )
    return [round(float(number)) for number in numbers]
