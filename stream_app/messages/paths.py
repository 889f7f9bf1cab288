"""Reading fields from where the settings say that they lie in a message."""

from collections import defaultdict
from collections.abc import Callable
from operator import attrgetter
from typing import Any

import msgspec
from msgspec.structs import FieldInfo

from fervor.files.nesting import decoded

MISSING: Any = object()


def find(document: dict[str, Any], path: str) -> Any:
    """The value at a path such as payload.body or items.0.text."""
    if path in document:
        return document[path]
    node: Any = document
    for step in path.split("."):
        if isinstance(node := decoded(node), dict):
            node = node.get(step, MISSING)
        elif isinstance(node, list) and step.isdecimal() and int(step) < len(node):
            node = node[int(step)]
        else:
            return MISSING
    return node


def quick_reader(kind: type, paths: dict[str, str]) -> Callable[[bytes], Any]:
    """Gives the struct that `find` would fill, or else nothing or one of msgspec's errors.

    msgspec reads the message into structs of its own shape, several times faster.
    """
    if all(name == path for name, path in paths.items()):
        return msgspec.json.Decoder(kind).decode
    fields = msgspec.structs.fields(kind)
    # A key with a dot in it comes before a nested field, so a message that has one is refused.
    dotted_keys = [
        (f"dotted{number}", msgspec.UnsetType, msgspec.field(default=msgspec.UNSET, name=path))
        for number, path in enumerate(paths.values())
        if "." in path
    ]
    try:
        shape, routes = _level([(paths[field.name], field) for field in fields], dotted_keys)
    except ValueError:  # two fields share a path, or a key is one that msgspec cannot name
        return lambda value: None
    decode, pick = msgspec.json.Decoder(shape).decode, attrgetter(*(routes[f.name] for f in fields))
    return lambda value: kind(*pick(decode(value)))


def _level(wanted: list[tuple[str, FieldInfo]], more: list[Any]) -> tuple[Any, dict[str, str]]:
    """The struct for one object of the message, and the attributes that lead to each field."""
    members, routes, deeper = list(more), {}, defaultdict(list)
    for path, field in wanted:
        key, dot, rest = path.partition(".")
        if dot:
            deeper[key].append((rest, field))
        else:
            members.append((field.name, field.type, msgspec.field(default=field.default, name=key)))
            routes[field.name] = field.name
    for number, (key, inside) in enumerate(deeper.items()):
        shape, onward = _level(inside, [])
        members.append((f"level{number}", shape, msgspec.field(name=key)))
        routes |= {name: f"level{number}.{route}" for name, route in onward.items()}
    return msgspec.defstruct("Level", members, kw_only=True, gc=False), routes
