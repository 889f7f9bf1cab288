"""Scores as a table, for people: one line for each review."""

import functools

import click

from fervor.labels import LABELS, URGENT_KINDS, tag_names
from fervor.review import full_text
from fervor.scored import Scored
from fervor_cli.terminal import one_line

TAGS = 16  # characters, which most reviews' themes fit in
HEADER = f"{'label':13}  very neg  very pos  lang  {'urgent! themes':{TAGS}}  review\n".encode()
MARGIN = HEADER.index(b"review")
COLOURS = ("red", "green", None, "yellow")


def render(width: int | None, colour: bool, scored: Scored, fields: dict[str, list]) -> bytes:
    """Lines are cut to `width`, if there is one."""
    labels = [f"{label:13}" for label in LABELS]
    if colour:
        labels = [click.style(label, fg=fg) for label, fg in zip(labels, COLOURS, strict=True)]
    s, texts = scored.scores, fields["text"]
    if "title" in fields:
        texts = list(map(full_text, fields["title"], texts))
    tags = list(map(_tags, s.tags.tolist()))
    if width:
        rooms = [max(width - MARGIN + TAGS - len(names), 20) for names in tags]
        texts = [t if len(t) <= n else f"{t[: n - 1]}…" for t, n in zip(texts, rooms, strict=True)]
    if scored.explained:
        texts = [
            f"{text}  [{' | '.join(phrase.text for phrase in evidence)}]" if evidence else text
            for text, evidence in zip(texts, scored.evidence or (), strict=True)
        ]
    columns = s.codes, s.very_negative, s.very_positive, s.reasons, s.languages
    lines = [
        f"{labels[code]}  {reason or f'{negative:8.3f}  {positive:8.3f}':>18}  "
        f"{language or '':4}  {names}  {one_line(text)}\n"
        for text, names, code, negative, positive, reason, language in zip(
            texts, tags, *(column.tolist() for column in columns), strict=True
        )
    ]
    return "".join(lines).encode()


@functools.cache
def _tags(mask: int) -> str:
    names = sorted(tag_names(mask), key=lambda name: name not in URGENT_KINDS)
    return " ".join(name + "!" * (name in URGENT_KINDS) for name in names).ljust(TAGS)
