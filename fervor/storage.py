"""A bundle on disk: a folder with `manifest.json` and one file of arrays. No pickle, no code.

The arrays' file is named for its content, and the manifest is replaced last, in one step. So a
reader, or an interrupted run, finds the old bundle or the new one and never a mixture.
"""

import dataclasses
import hashlib
import io
import json
import os
import typing
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from fervor.bundle import Bundle, Extractor, LastLayer
from fervor.checking import check
from fervor.errors import FervorError

FORMAT = 1
MANIFEST = "manifest.json"
BUNDLED = Path(__file__).with_name("bundled")
_PARTS = {"extractor": Extractor, "last_layer": LastLayer}


def locate(path: str | os.PathLike[str] | None) -> Path:
    return BUNDLED if path is None or path == "default" else Path(path).expanduser()


def save(bundle: Bundle, folder: Path) -> str:
    """Write a bundle, in place of any that the folder holds, and return its version."""
    check_target(folder)
    packed = io.BytesIO()
    arrays = {name: a for part in _PARTS for name, a in _arrays(part, getattr(bundle, part))}
    np.savez(packed, allow_pickle=False, **arrays)
    manifest: dict[str, Any] = {
        "format": FORMAT,
        "arrays": hashlib.sha256(packed.getbuffer()).hexdigest(),
        "thresholds": [float(threshold) for threshold in bundle.thresholds],
        "about": bundle.about,
    }
    folder.mkdir(parents=True, exist_ok=True)
    arrays_file = _arrays_file(folder, manifest)
    _write_whole(arrays_file, packed.getvalue())
    _write_whole(folder / MANIFEST, json.dumps(manifest, indent=2).encode() + b"\n")
    for older in set(folder.glob(f"arrays-{'[0-9a-f]' * 12}.npz")) - {arrays_file}:
        older.unlink()
    return _version(manifest)


def check_target(folder: Path) -> None:
    """Refuse a place where saving would fail or overwrite something that is no bundle."""
    manifest = folder / MANIFEST
    if folder.is_file() or (manifest.exists() and b'"arrays"' not in manifest.read_bytes()):
        raise FervorError(f"{folder} holds something other than a model. Name a new folder.")


def load(path: str | os.PathLike[str] | None = None) -> tuple[Bundle, str]:
    """The bundle in a folder, or the bundled one, and its version."""
    folder = locate(path)
    if not (folder / MANIFEST).is_file():
        raise FervorError(
            f"No model at {folder}: there is no {MANIFEST} in it. "
            "Name a folder made by `fervor train --out`, or `default`."
        )
    try:
        return _read(folder)
    except (OSError, ValueError, LookupError, TypeError, BadZipFile) as error:
        raise FervorError(
            f"The model at {folder} is damaged ({error}). Copy the whole folder again, or retrain."
        ) from error


def _read(folder: Path) -> tuple[Bundle, str]:
    manifest = json.loads((folder / MANIFEST).read_bytes())
    if manifest["format"] != FORMAT:
        raise FervorError(
            f"The model at {folder} has format {manifest['format']}, and this Fervor reads "
            f"format {FORMAT}. Upgrade Fervor."
        )
    packed = _arrays_file(folder, manifest).read_bytes()
    if hashlib.sha256(packed).hexdigest() != manifest["arrays"]:
        raise ValueError("its arrays do not match their checksum")
    arrays = np.load(io.BytesIO(packed), allow_pickle=False)
    parts = {name: _assemble(name, kind, arrays) for name, kind in _PARTS.items()}
    negative, positive = map(float, manifest["thresholds"])
    bundle = Bundle(**parts, thresholds=(negative, positive), about=manifest["about"])
    check(bundle)
    return bundle, _version(manifest)


def _arrays(name: str, part: Any) -> Iterator[tuple[str, np.ndarray]]:
    """Each array in a tree of dataclasses, named by its path: `extractor.ngrams.pairs`."""
    if dataclasses.is_dataclass(part):
        for field in dataclasses.fields(part):
            yield from _arrays(f"{name}.{field.name}", getattr(part, field.name))
    elif part is not None:
        yield name, part


def _assemble(name: str, kind: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    kind, *optional = typing.get_args(kind) or (kind,)
    if optional and not any(stored.startswith(name) for stored in arrays):
        return None
    if not dataclasses.is_dataclass(kind):
        return arrays[name]
    fields = typing.get_type_hints(kind).items()
    parts = {field: _assemble(f"{name}.{field}", of, arrays) for field, of in fields}
    return typing.cast(Any, kind)(**parts)


def _arrays_file(folder: Path, manifest: dict[str, Any]) -> Path:
    return folder / f"arrays-{manifest['arrays'][:12]}.npz"


def _version(manifest: dict[str, Any]) -> str:
    content = json.dumps([manifest["arrays"], manifest["thresholds"]])
    return hashlib.sha256(content.encode()).hexdigest()[:12]


def _write_whole(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
