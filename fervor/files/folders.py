"""From the files and folders that a user names to the files that hold reviews."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from fervor.errors import FervorError
from fervor.files.layout import Tell
from fervor.files.names import is_usual

Paths = str | Path | Iterable[str | Path]

# Hidden files, markers such as Spark's _SUCCESS, and the lock files of Office.
MARKER = re.compile(r"[._]|~\$|(readme|licen[cs]e)\b", re.IGNORECASE)
READABLE = re.compile(r"(\.(csv|tsv|tab|txt|json|jsonl|ndjson|geojson|parquet|pq|xls.?|ods|gz))?")


def find_files(paths: Paths, tell: Tell) -> list[Path]:
    """Each file once. A folder gives its files in order of name, with those of its folders."""
    files: dict[Path, Path] = {}
    for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
        inside = list(_inside(path, tell)) if path.is_dir() else [path]
        if not inside:
            raise FervorError(f"The folder {path} has no files of reviews.")
        files |= {file.resolve(): file for file in inside}
    return list(files.values())


def partition_brand(path: Path) -> str | None:
    """Spark and DuckDB move a column that they partition by into the path: brand=Acme/."""
    for key, equals, value in (part.partition("=") for part in path.parent.parts):
        if (
            equals
            and is_usual(key, "brand")
            and value not in ("__HIVE_DEFAULT_PARTITION__", "NULL")
        ):
            return unquote(value)
    return None


def _inside(folder: Path, tell: Tell) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if MARKER.match(path.name):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _inside(path, tell)
        elif path.is_file() and READABLE.fullmatch(path.suffix.lower()):
            yield path
        else:
            tell(f"Skipped {path}. To read it, give it by name.")
