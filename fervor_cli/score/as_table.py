"""Scores as a table, for people: one line for each review."""

import click

from fervor.labels import LABELS
from fervor.review import full_text
from fervor.scored import Scored
from fervor_cli.terminal import one_line

HEADER = f"{'label':13}  very neg  very pos  review\n".encode()
MARGIN = HEADER.index(b"review")
COLOURS = ("red", "green", None, "yellow")


def render(width: int | None, colour: bool, scored: Scored, batch: object) -> bytes:
    """Lines are cut to `width`, if there is one."""
    labels = [f"{label:13}" for label in LABELS]
    if colour:
        labels = [click.style(label, fg=fg) for label, fg in zip(labels, COLOURS, strict=True)]
    scores = scored.scores
    texts = list(map(full_text, scored.titles, scored.texts)) if scored.titles else scored.texts
    if width:
        room = max(width - MARGIN, 20)
        texts = [text if len(text) <= room else f"{text[: room - 1]}…" for text in texts]
    if scored.evidence:
        texts = [
            f"{text}  [{' | '.join(phrase.text for phrase in evidence)}]" if evidence else text
            for text, evidence in zip(texts, scored.evidence, strict=True)
        ]
    columns = scores.codes, scores.very_negative, scores.very_positive, scores.reasons
    lines = [
        f"{labels[code]}  {reason:>18}  {one_line(text)}\n"
        if reason
        else f"{labels[code]}  {negative:8.3f}  {positive:8.3f}  {one_line(text)}\n"
        for text, code, negative, positive, reason in zip(
            texts, *(column.tolist() for column in columns), strict=True
        )
    ]
    return "".join(lines).encode()
