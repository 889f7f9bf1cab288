"""`fervor score` on large files, beside pandas and fastText in a script. Both start cold."""

import csv
import itertools
import json
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from benchmarks.peer import Line, fasttext_model, reviews, stars

FERVOR = [sys.executable, "-m", "fervor_cli"]
PEER = [sys.executable, "-m", "benchmarks.files_peer"]
FORMATS = ("csv", "jsonl", "parquet")
ROWS = {"short": 1_000_000, "medium": 500_000, "long": 200_000}
FIELDS = ("id", "brand", "time", "rating", "text")
# A process of its own, as a child's peak memory counts that of the parent that started it.
TIMER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, time.perf_counter() - start, used.ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def run(quick: bool) -> list[Line]:
    counts = {length: rows // (10 if quick else 1) for length, rows in ROWS.items()}
    model = str(fasttext_model())
    measure([*FERVOR, "score", "--text", "Compile the kernel first."])
    lines = [
        Line("fervor --help", "s", _quickest(["--help"]), None, "0.3 at most"),
        Line(
            "fervor score --text", "s", _quickest(["score", "--text", "Bad"]), None, "1.5 at most"
        ),
    ]
    with tempfile.TemporaryDirectory() as folder:
        first = measure(["env", f"NUMBA_CACHE_DIR={folder}", *FERVOR, "score", "--text", "Bad"])
        lines.append(Line("fervor score --text, which first compiles", "CPU s", first.cpu))
        for form, (length, rows) in itertools.product(FORMATS, counts.items()):
            path = Path(folder, f"reviews.{form}")
            write_file(path, length, rows)
            ours, peer = _score(path), measure([*PEER, model, str(path)])
            name = f"fervor score, {form}, {length}"
            lines.append(Line(name, "rows/CPU s", rows / ours.cpu, rows / peer.cpu, "3x"))
            lines.append(Line(name, "rows/s", rows / ours.wall, rows / peer.wall, "3x"))
        for form, count in itertools.product(FORMATS, (counts["short"], 10 * counts["short"])):
            path = Path(folder, f"reviews.{form}")
            write_file(path, "short", count)
            name = f"fervor score, {form}, {count:,} rows"
            lines.append(Line(name, "MB", _score(path).megabytes, None, "flat, under 1,000"))
    return lines


def write_file(path: Path, length: str, count: int) -> None:
    rows = (
        (f"r{n}", r.get("brand", "Acme"), _time(n), stars(r), r["text"])
        for n, r in enumerate(reviews(length, count))
    )
    if path.suffix == ".parquet":
        kinds = [pa.string(), pa.string(), pa.timestamp("us", "UTC"), pa.int64(), pa.string()]
        with ParquetWriter(path, schema := pa.schema(zip(FIELDS, kinds, strict=True))) as file:
            while group := list(itertools.islice(rows, 100_000)):
                file.write_table(pa.table(list(zip(*group, strict=True)), FIELDS).cast(schema))
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows(itertools.chain([FIELDS], rows))
        else:
            file.writelines(json.dumps(dict(zip(FIELDS, row, strict=True))) + "\n" for row in rows)


def _time(row: int) -> str:
    return datetime.fromtimestamp(1_700_000_000 + 7 * row, UTC).isoformat()


def measure(command: list[str]) -> Cost:
    result = subprocess.run([sys.executable, "-c", TIMER, *command], capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(f"{command} failed: {result.stderr}")
    return Cost(*map(float, result.stdout.split()))


def _score(path: Path) -> Cost:
    return measure([*FERVOR, "score", str(path), "--format", path.suffix[1:]])


def _quickest(arguments: list[str]) -> float:
    return min(measure([*FERVOR, *arguments]).wall for _ in range(5))
