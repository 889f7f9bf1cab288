"""Files read whole: in order of time to replay, and rated to train."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np
import xxhash

from fervor.files.batches import about, read_batches
from fervor.files.cells import read_cells
from fervor.files.columns import no_column
from fervor.files.fields import as_reviews
from fervor.files.folders import Paths
from fervor.files.layout import Layout, Tell, tell_nobody
from fervor.files.overlap import without_overlap
from fervor.files.scales import find_scale
from fervor.files.stream import open_bytes
from fervor.files.table import to_list
from fervor.files.values import stars
from fervor.review import Review

AS_FOUND = Layout()


@dataclass(frozen=True)
class Rated:
    texts: list[str]
    titles: list[str | None]
    ratings: np.ndarray  # from 1 to `scale`
    scale: int


def read_rated(path: str | Path, layout: Layout = AS_FOUND, tell: Tell = tell_nobody) -> Rated:
    """The reviews of one file that have a rating. Mixed scales are folded to five stars."""
    with about(Path(path), tell) as say, open_bytes(path) as file:
        parts = list(read_cells(file, Path(path), layout, say))
        if parts and not any("rating" in cells.columns for cells in parts):
            raise no_column("rating", parts[0].table, layout)
        texts, titles, written = (
            [cell for cells in parts for cell in to_list(cells[role])]
            for role in ("text", "title", "rating")
        )
        found = find_scale(parts, layout, say)
        ratings = {cell: found.read(cell) for cell in set(written)}
        rated = {row: rating for row, cell in enumerate(written) if (rating := ratings[cell])}
        if len(rated) < len(written):
            odd = next((cell for cell in written if cell and not ratings[cell]), None)
            such = f", such as {odd[:60]!r}" if odd else ""
            say(f"Left out {len(written) - len(rated):,} row(s) with no rating{such}.")
        scales = {scale for _, scale in rated.values()}
        scale = round(scales.pop()) if len(scales) == 1 else 5
        return Rated(
            texts=[texts[row] or "" for row in rated],
            titles=[titles[row] for row in rated],
            ratings=np.array(
                [n if of == scale else stars(n, of) for n, of in rated.values()], float
            ),
            scale=scale,
        )


def read_reviews(paths: Paths, layout: Layout = AS_FOUND, tell: Tell = tell_nobody) -> list[Review]:
    """Every review of some files and folders, oldest first, and those with no time last.

    Where exports overlap, a review with an id or a time is taken once.
    """
    batches = without_overlap(read_batches(paths, layout, tell, needs_times=True), tell)
    reviews = chain.from_iterable(map(as_reviews, batches))
    return sorted(reviews, key=lambda review: review.time or "~")  # all are in UTC


def stable_ids(reviews: list[Review]) -> list[str | None]:
    """Ids that are the same in any export. None where there is no id or time to go by.

    Two people who wrote the same words on the same day get two.
    """
    seen: Counter[str] = Counter()
    ids: list[str | None] = []
    for r in reviews:
        key = xxhash.xxh3_64_hexdigest(
            msgspec.json.encode([r.id, r.brand, r.time, r.title, r.text])
        )
        seen[key] += 1
        ids.append(f"{key}-{seen[key]}" if r.id or r.time else None)
    return ids
