"""A model's large tables in low rank, so that five languages fit where two would."""

from dataclasses import replace

import numpy as np

from fervor.bundle import Model
from fervor.low_rank import MOST_BASIS, MOST_RANK, LowRank

DOC2VEC_RANK = 24


def compact(model: Model) -> Model:
    """A network's filters have the rank of its embeddings, so they lose nothing but rounding."""
    extractor = model.extractor
    doc2vec, network = extractor.doc2vec, extractor.network
    # The directions that the last layer weighs are kept whole, so that no score moves.
    vectors = low_rank(doc2vec.vectors, DOC2VEC_RANK, keep=model.last_layer.doc2vec)
    network = network and replace(network, filters=low_rank(network.filters, MOST_RANK))
    extractor = replace(extractor, doc2vec=replace(doc2vec, vectors=vectors), network=network)
    return replace(model, extractor=extractor)


def low_rank(table: np.ndarray | LowRank, rank: int, keep: np.ndarray | None = None) -> LowRank:
    """The table along the directions in `keep`, [column, direction], and then its main ones."""
    if isinstance(table, LowRank):
        return table
    rows = table.reshape(len(table), -1).astype(np.float32)
    main = np.linalg.eigh((rows.T @ rows).astype(np.float64))[1][:, ::-1]
    directions = np.linalg.qr(main if keep is None else np.hstack([keep, main]))[0][:, :rank]
    codes = rows @ directions.astype(np.float32)
    units = _units(codes, 127)
    basis = directions.T * units[:, None]
    scales = _units(basis, MOST_BASIS)
    return LowRank(
        codes=np.round(codes / units).astype(np.int8),
        basis=np.round(basis / scales).astype(np.int16),
        scales=scales.astype(np.float32).reshape(table.shape[1:]),
    )


def _units(values: np.ndarray, most: int) -> np.ndarray:
    """For each column, the step at which its largest value is `most` steps."""
    return np.abs(values).max(axis=0, initial=1e-12) / most
