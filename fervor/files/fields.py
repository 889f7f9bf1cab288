"""The fields of reviews: from a file's cells to Arrow columns, and from those to Python."""

import unicodedata
from collections import Counter
from collections.abc import Collection
from functools import partial
from itertools import repeat

import pyarrow as pa

from fervor.files.cells import Cells
from fervor.files.scales import Scale
from fervor.files.table import each_distinct, to_list
from fervor.files.times import iso_times, read_times
from fervor.files.values import stars
from fervor.review import Review


class Fields:
    """Turns the cells of one file into the fields of reviews, and counts those that it cannot."""

    def __init__(self, roles: Collection[str], brand: str | None) -> None:
        self.roles, self.brand = [role for role in roles if role != "text"], brand
        self.scale: Scale | None = Scale(5, None)  # None leaves the ratings out
        self.day_first: bool | None = None
        self.unread: Counter[str] = Counter()
        self.examples: dict[str, str] = {}

    def read(self, cells: Cells) -> pa.RecordBatch:
        fields = {"text": cells["text"].fill_null("")}
        for role in self.roles:
            if role == "rating" and not self.scale:
                continue
            if role == "time" and (typed := cells.timestamps()):
                fields[role] = typed
            elif role in cells.columns or (role == "brand" and self.brand):
                fields[role] = self._field(role, cells[role])
        return pa.record_batch(fields)

    def _field(self, role: str, cells: pa.Array) -> pa.Array:
        if role == "brand":  # spelt in one way, so that a brand is one brand
            cells = cells.fill_null(self.brand) if self.brand else cells
            return each_distinct(cells, partial(unicodedata.normalize, "NFC"), pa.string())
        if role == "time":
            values = read_times(cells, self.day_first)
        elif role == "rating":
            values = each_distinct(cells, self._stars, pa.float64())
        else:
            return cells
        if unread := values.null_count - cells.null_count:
            self.unread[role] += unread
            example = cells.filter(values.is_null()).drop_null()[0].as_py()
            self.examples.setdefault(role, example[:60])
        return values

    def _stars(self, cell: str) -> float | None:
        rating = self.scale and self.scale.read(cell)
        return stars(*rating) if rating else None


def as_lists(reviews: pa.RecordBatch) -> dict[str, list]:
    """What `Fields.read` gave, with values as a `Review` has them."""
    return {
        name: to_list(iso_times(reviews[name]) if name == "time" else reviews[name])
        for name in reviews.column_names
    }


def as_reviews(reviews: pa.RecordBatch) -> list[Review]:
    fields = as_lists(reviews)
    return list(map(Review, *(fields.get(name, repeat(None)) for name in Review.__struct_fields__)))
