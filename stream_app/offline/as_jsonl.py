"""Scores as JSON Lines, for programs."""

from collections.abc import Iterable
from itertools import repeat

import msgspec

from fervor.explanation import Phrase
from stream_app.offline.scored import Scored


class Row(msgspec.Struct, omit_defaults=True, gc=False):
    text: str
    label: str
    p_very_negative: float  # NaN is written as null
    p_very_positive: float
    reason: str | None = None
    title: str | None = None
    id: str | None = None
    brand: str | None = None
    evidence: list[Phrase] | None = None


def render(scored: Scored) -> bytes:
    batch, scores = scored.batch, scored.scores

    def cells(role: str) -> Iterable[str | None]:
        return batch.cells(role) if batch and role in batch.columns else repeat(None)

    rows = map(
        Row,
        scored.texts,
        scores.labels.tolist(),
        scores.very_negative.tolist(),
        scores.very_positive.tolist(),
        scores.reasons.tolist(),
        scored.titles or repeat(None),
        cells("id"),
        cells("brand"),
        scored.evidence or repeat(None),
    )
    return msgspec.json.Encoder().encode_lines(rows)
