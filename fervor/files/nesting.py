"""Where the reviews lie in JSON: in arrays or keyed by id, at any depth, under their products."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from fervor.errors import FervorError
from fervor.files.names import is_usual, letters, rank, usual_roles

Record = dict[str, Any]

DEEPEST = 32
TOO_DEEP = f"The JSON is nested more than {DEEPEST} deep. Flatten it."
ENCODED = re.compile(r'\s*(?:"?\[?\s*\{\s*\\*"|\[\s*"\{)')
# What these hold are the reviews, even beside a text such as "message": "Success".
CONTAINER = re.compile(
    r"(customer|user|product|all)?(reviews?|feedback|testimonials)(list)?"
    r"|data|results?|payload|entries|records"
)
# What these hold has a text, but is no review.
REPLY = re.compile("developer|owner|reply")
ASIDE = re.compile(
    r".*(repl(y|ies)|(owner|developer).*|answers|questions|faqs?|errors|warnings|translations"
    r"|tags|topics|keywords|photos|images|highlights|mentions|summary|summaries)|ads|meta(data)?"
)


def find_reviews(values: list[Any], depth: int = 0) -> list[Record]:
    """The reviews among and inside `values`, each with its fields by path."""
    insides = [reviews_inside(_expanded(value), depth + 1) for value in values[:1]]
    if insides == [None] and (plain := _plain_rows(values)):
        return plain
    values = list(map(_expanded, values))
    insides += [reviews_inside(value, depth + 1) for value in values[1:]]
    wrapped = any(inside is not None for inside in insides)
    reviews = []
    for value, inside in zip(values, insides, strict=True):
        if inside is None:
            row = _fields(value)
            # Among reviews, one with no text is kept. Among products, it is a product.
            inside = [row] if _has_text(row) or not wrapped else []
        reviews += inside
    return reviews


def reviews_inside(value: Any, depth: int = 0, under: str = "") -> list[Record] | None:
    """None if `value` wraps no reviews, as when it is one itself. It lies `under` some key."""
    if depth > DEEPEST:
        raise FervorError(TOO_DEEP)
    if type(value) is list:
        return _listed(value, depth, under)
    if type(value) is not dict:
        return None
    if (rows := _known_format(value)) is not None:
        return rows
    own, keyed = _own_text(value), _keyed_by_id(value, under)
    found: dict[str, list[Record]] = {}
    for key, part in value.items():
        if isinstance(part, list | dict) and _may_hold_reviews(key, value, own):
            if (rows := reviews_inside(part, depth + 1, key)) is not None:
                found[key] = rows
            elif key in keyed:  # pandas keys by row number, which is no id
                found[key] = [({} if "0" in keyed else {"id": key}) | _fields(part)]
    if not found and depth < 2 and not own and not _has_prose(value):  # a text of unusual name
        lists = {k: find_reviews(part, depth) for k, part in value.items() if type(part) is list}
        found = {key: rows for key, rows in lists.items() if any(map(_has_prose, rows[:50]))}
    # An empty list makes a product of its parent, unless that may be a review.
    if not any(found.values()) and "reviews" not in map(letters, found):
        fields = _fields(value)
        is_review = _has_prose(fields) or "rating" in usual_roles(tuple(fields))
        return [] if found and not is_review else None
    reviews = []
    by_name = len(found) == len(value) > 1 and not keyed and all(k[:1].isupper() for k in found)
    shared = _brand(value, list(found))
    for key, rows in found.items():
        brand = {"product": key} if by_name else shared
        reviews += [row | {k: v for k, v in brand.items() if not row.get(k)} for row in rows]
    return reviews


def flat(record: Record, prefix: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each field by its path, such as `payload.body`."""
    if depth > DEEPEST:
        raise FervorError(TOO_DEEP)
    for key, value in record.items():
        if isinstance(value, dict):
            yield from flat(value, f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, value


def decoded(value: Any) -> Any:
    """The object or array that a string holds, if it was encoded more than once."""
    with suppress(ValueError, RecursionError):
        while type(value) is str and ENCODED.match(value):
            value = json.loads(value, strict=False)
    return value


def _plain_rows(values: list[Any]) -> list[Record] | None:
    """The quick way, for objects that start with a review and have no place for any more."""
    if set(map(type, values)) != {dict} or _expanded(values[0]) != values[0]:
        return None
    rows, kinds = values, set(map(type, chain.from_iterable(map(dict.values, values))))
    if dict in kinds:
        rows = [dict(flat(value)) for value in values]
    if not kinds & {list, dict}:
        return rows
    lists = {path for row in rows for path, part in row.items() if type(part) is list}
    may_wrap = any(CONTAINER.fullmatch(letters(path.rpartition(".")[2])) for path in lists)
    return rows if _has_text(rows[0]) and not may_wrap else None


def _expanded(value: Any) -> Any:
    value = decoded(value)
    return {key: decoded(part) for key, part in value.items()} if type(value) is dict else value


def _fields(value: Any) -> Record:
    if type(value) is list:  # a row of a table with no header
        return {str(number): part for number, part in enumerate(value, 1)}
    return (
        dict(flat(value)) if type(value) is dict else {"text": value} if type(value) is str else {}
    )


def _has_prose(row: Record) -> bool:
    return any(type(part) is str and part.count(" ") > 2 for part in row.values())


def _has_text(row: Record) -> bool:
    """A product's `reviews` may be null, or a count."""
    name = usual_roles(tuple(row)).get("text")
    return name is not None and (type(row[name]) is str or not letters(name).endswith("reviews"))


def _own_text(record: Record) -> bool:
    """A lone `message` is an API's status, and an empty text none, unless there is a rating."""
    texts = {
        letters(key): part
        for key, part in record.items()
        if (type(part) is str and not ENCODED.match(part) and is_usual(key, "text"))
        or (key == "review" and type(part) is dict and _has_text(part))
        or (key in ("text", "body", "content") and type(part) is list and str in map(type, part))
    }
    worded = any(part and name != "message" for name, part in texts.items())
    return worded or (bool(texts) and "rating" in usual_roles(tuple(record)))


def _may_hold_reviews(key: str, parent: Record, has_own_text: bool) -> bool:
    name = letters(key)
    if has_own_text:
        return bool(CONTAINER.fullmatch(name))
    is_reply = "respon" in name and "rating" in usual_roles(tuple(parent))
    return not is_reply and not ASIDE.fullmatch(name)


def _listed(parts: list[Any], depth: int, under: str) -> list[Record] | None:
    name = letters(under)
    if not any(isinstance(decoded(part), dict | list) for part in parts[:10]):
        # Strings under "comments" are reviews, and under "comment" the paragraphs of one.
        plural = is_usual(under, "text") and name.endswith("s")
        is_all = not under and (depth < 2 or not parts)
        is_empty = not parts and name in ("data", "results") and depth < 3
        return list(map(_fields, parts)) if plural or is_all or is_empty else None
    rows = [r for r in find_reviews(parts, depth + 1) if not r or not all(map(REPLY.match, r))]
    return rows if not under or name == "reviews" or not rows or any(map(_has_text, rows)) else None


def _keyed_by_id(record: Record, under: str) -> set[str]:
    """The keys of sibling reviews. Two without a digit may be a review and its translation."""
    keys = {key for key, part in record.items() if type(part) is dict}
    ids = {key for key in keys if re.search(r"\d", key)}
    alike = len({tuple(record[key])[:2] for key in keys}) == 1 and not usual_roles(tuple(keys)[:9])
    if alike and (len(keys) > 2 or letters(under) == "reviews"):
        ids = keys
    return ids if any(_has_text(_fields(record[key])) for key in ids) else set()


def _brand(parent: Record, children: list[str]) -> Record:
    """The fields of a parent that may name its reviews' brand."""
    taken = set(children)
    fields = _fields({key: part for key, part in parent.items() if key not in taken})
    brand = {
        name: part for name, part in fields.items() if part and rank(name, "brand") is not None
    }
    if any(type(parent[key]) is list for key in children):
        for name in ("displayName.text", "name", "title"):
            if type(fields.get(name)) is str:
                return {"product": fields[name]} | brand
    return brand


def _known_format(value: Record) -> list[Record] | None:
    """The App Store's feed, and the ways in which pandas saves a frame by columns."""
    if isinstance(feed := value.get("feed"), dict) and ("entry" in feed or "author" in feed):
        # A lone entry comes without its list, and older feeds start with one about the app.
        entries = feed.get("entry", [])
        return [
            {name.removesuffix(".label"): part for name, part in flat(entry)}
            for entry in (entries if isinstance(entries, list) else [entries])
            if isinstance(entry, dict) and "im:name" not in entry
        ]
    parts = list(value.values())
    if parts and all(type(part) is dict and part.keys() == parts[0].keys() for part in parts):
        cells = parts[0]
        if cells and all(row.isdecimal() and type(cells[row]) is not dict for row in cells):
            return [{name: column[row] for name, column in value.items()} for row in cells]
    if len(parts) > 1 and all(type(part) is list and len(part) == len(parts[0]) for part in parts):
        texts = value.get(usual_roles(tuple(value)).get("text", ""), [])
        if len(texts) > 1 and type(texts[0]) is str:
            return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if type(value.get("columns")) is list and type(rows := value.get("data")) is list:
        names = list(map(str, value["columns"]))
        return [dict(zip(names, row, strict=False)) for row in rows if type(row) is list] or None
    return None
