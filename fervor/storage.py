"""A bundle on disk: a folder with `manifest.json` and files of arrays. No pickle, no code.

Each language's model has a file, and the profiles have one. A file is named for its content, and
the manifest is replaced last, in one step. So a reader, or an interrupted run, finds the old
bundle or the new one and never a mixture.
"""

import contextlib
import dataclasses
import hashlib
import io
import json
import os
import typing
from collections import UserDict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from fervor.bundle import UNDETERMINED, Bundle, Extractor, LastLayer, Model, Profile, ThemeHead
from fervor.checking import check_languages, check_model
from fervor.errors import FervorError

FORMAT = 2
MANIFEST = "manifest.json"
BUNDLED = Path(__file__).with_name("bundled")
_PARTS = {
    "extractor": Extractor,
    "last_layer": LastLayer,
    "themes": ThemeHead | None,
    "opinions": np.ndarray | None,
}
_PROFILES = "profiles"


def locate(path: str | os.PathLike[str] | None) -> Path:
    return BUNDLED if path is None or path == "default" else Path(path).expanduser()


def save(bundle: Bundle | Model, folder: Path) -> str:
    """Write a bundle, in place of any that the folder holds, and return its version."""
    bundle = Bundle.of(bundle)
    check_target(folder)
    folder.mkdir(parents=True, exist_ok=True)
    manifest: dict[str, Any] = {"format": FORMAT, "about": bundle.about, "models": {}}
    for language, model in bundle.models.items():
        manifest["models"][language] = {
            **_write_arrays(folder, language, {part: getattr(model, part) for part in _PARTS}),
            "outputs": model.outputs,
            "thresholds": [float(threshold) for threshold in model.thresholds],
            "about": model.about,
        }
    entries = list(manifest["models"].values())
    if bundle.profiles:
        written = _write_arrays(folder, _PROFILES, bundle.profiles)
        manifest[_PROFILES] = {**written, "languages": list(bundle.profiles)}
        entries.append(written)
    _write_whole(folder / MANIFEST, json.dumps(manifest, indent=2).encode() + b"\n")
    for path in folder.glob(f"*-{'[0-9a-f]' * 12}.npz"):
        if path.name not in (entry["file"] for entry in entries):
            path.unlink()
    return _version(manifest)


def check_target(folder: Path) -> None:
    """Refuse a place where saving would fail or overwrite something that is no bundle."""
    if str(folder) == "default":
        raise FervorError("`default` is the bundled model's name. Name another folder.")
    manifest = folder / MANIFEST
    if folder.is_file() or (manifest.exists() and b'"arrays"' not in manifest.read_bytes()):
        raise FervorError(f"{folder} holds something other than a model. Name a new folder.")


def load(path: str | os.PathLike[str] | None = None) -> tuple[Bundle, str]:
    """The bundle in a folder, or the bundled one, and its version."""
    with opened(path) as (bundle, version):
        return dataclasses.replace(bundle, models=dict(bundle.models)), version


@contextlib.contextmanager
def opened(path: str | os.PathLike[str] | None) -> Iterator[tuple[Bundle, str]]:
    """As `load`, but a model is read when asked for, so only one at a time need be in memory."""
    folder = locate(path)
    if not (folder / MANIFEST).is_file():
        raise FervorError(
            f"No model at {folder}: there is no {MANIFEST} in it. "
            "Name a folder that training wrote, or `default`."
        )
    try:
        yield _read(folder)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, BadZipFile) as error:
        raise FervorError(
            f"The model at {folder} is damaged ({error}). Copy the whole folder again, or retrain."
        ) from error


def _read(folder: Path) -> tuple[Bundle, str]:
    manifest = json.loads((folder / MANIFEST).read_bytes())
    if manifest["format"] == 1:  # one model, whose entry is the manifest itself
        entry = manifest | {"file": f"arrays-{manifest['arrays'][:12]}.npz"}
        manifest = {"format": FORMAT, "about": entry["about"], "models": {UNDETERMINED: entry}}
    if manifest["format"] != FORMAT:
        raise FervorError(
            f"The model at {folder} has format {manifest['format']}, and this Fervor reads "
            f"up to format {FORMAT}. Upgrade Fervor."
        )
    models: Any = _StoredModels(folder, manifest["models"])
    profiles = {}
    if entry := manifest.get(_PROFILES):
        profiles = _read_arrays(folder, entry, dict.fromkeys(entry["languages"], Profile))
    bundle = Bundle(models, profiles, manifest["about"])
    check_languages(bundle)
    return bundle, _version(manifest)


class _StoredModels(UserDict[str, Any]):
    """It holds the manifest's entries, and gives their models."""

    def __init__(self, folder: Path, entries: dict[str, Any]) -> None:
        self._folder, self.data = folder, entries

    def __getitem__(self, language: str) -> Model:
        entry = self.data[language]
        negative, positive = map(float, entry["thresholds"])
        parts = _read_arrays(self._folder, entry, _PARTS)
        model = Model(**parts, thresholds=(negative, positive), about=entry["about"])
        check_model(model)
        return model


def _write_arrays(folder: Path, name: str, parts: Mapping[str, Any]) -> dict[str, str]:
    """Returns what the manifest says of the file."""
    packed = io.BytesIO()
    arrays = {path: a for top, part in parts.items() for path, a in _arrays(top, part)}
    np.savez(packed, allow_pickle=False, **arrays)
    checksum = hashlib.sha256(packed.getbuffer()).hexdigest()
    file = f"{name}-{checksum[:12]}.npz"
    _write_whole(folder / file, packed.getvalue())
    return {"file": file, "arrays": checksum}


def _read_arrays(folder: Path, entry: dict[str, Any], kinds: Mapping[str, Any]) -> dict[str, Any]:
    packed = (folder / Path(entry["file"]).name).read_bytes()
    if hashlib.sha256(packed).hexdigest() != entry["arrays"]:
        raise ValueError(f"{entry['file']} does not match its checksum")
    arrays = np.load(io.BytesIO(packed), allow_pickle=False)
    return {name: _assemble(name, kind, arrays) for name, kind in kinds.items()}


def _arrays(name: str, part: Any) -> Iterator[tuple[str, np.ndarray]]:
    """Each array in a tree of dataclasses, named by its path: `extractor.ngrams.pairs`."""
    if dataclasses.is_dataclass(part):
        for field in dataclasses.fields(part):
            yield from _arrays(f"{name}.{field.name}", getattr(part, field.name))
    elif part is not None:
        yield name, part


def _assemble(name: str, kind: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    """What `_arrays` took apart. `kind` may be a union of an array, a dataclass and None."""
    kinds = typing.get_args(kind) or (kind,)
    if np.ndarray in kinds and name in arrays:
        return arrays[name]
    if type(None) in kinds and not any(stored.startswith(f"{name}.") for stored in arrays):
        return None
    for choice in filter(dataclasses.is_dataclass, kinds):
        fields = typing.get_type_hints(choice).items()
        parts = {field: _assemble(f"{name}.{field}", of, arrays) for field, of in fields}
        return typing.cast(Any, choice)(**parts)
    raise LookupError(f"it has no {name}")


def _version(manifest: dict[str, Any]) -> str:
    """A hash of all that decides a score."""
    content = [e[key] for e in manifest["models"].values() for key in ("arrays", "thresholds")]
    if _PROFILES in manifest:
        content += [list(manifest["models"]), manifest[_PROFILES]["arrays"]]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]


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
