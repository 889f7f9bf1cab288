"""`fervor report` beside `fervor score` on the same file: time, and memory as the file grows."""

import csv
import tempfile
from datetime import date, timedelta
from pathlib import Path

from benchmarks.files import FERVOR, measure
from benchmarks.peer import Line, reviews

BRANDS, DAYS = 200, 365


def run(quick: bool) -> list[Line]:
    rows, lines = 100_000 if quick else 1_000_000, []
    measure([*FERVOR, "score", "--text", "Compile the kernel first."])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "reviews.csv")
        for length, count in ("short", rows // 10), ("short", rows), ("medium", rows // 4):
            _write(path, length, count)
            ours = measure([*FERVOR, "report", str(path), "--out", f"{folder}/report.html"])
            peer = measure([*FERVOR, "score", str(path), "--format", "csv"])
            name = f"fervor report, {count:,} {length} reviews"
            lines.append(Line(name, "CPU s", ours.cpu, peer.cpu, "2x at most"))
            lines.append(Line(name, "MB", ours.megabytes, peer.megabytes))
    return lines


def _write(path: Path, length: str, count: int) -> None:
    """One brand's latest reviews are all of one star, so that there is a change to quote."""
    pool = reviews(length, 20_000)
    worst = [review for review in pool if review["rating"] == 1]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "brand", "time", "rating", "text"])
        for n in range(count):
            brand, day = n % BRANDS, n * DAYS // count
            source = worst if brand == 0 and day > DAYS - 28 else pool
            review, time = source[n * 7 // 3 % len(source)], date(2024, 1, 1) + timedelta(day)
            writer.writerow([f"r{n}", f"Shop {brand}", time, review["rating"], review["text"]])
