"""Gradient descent for one network."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from fervor.vocabulary import Tokens
from training.network.batches import PackedTexts, batches
from training.network.model import MATRICES, Weights, initial_weights, logits
from training.progress import track

RATE, EMBEDDING_RATE, WEIGHT_DECAY, EMBEDDING_SPREAD = 0.003, 0.6, 0.1, 0.5
# A word seen far fewer times than this stays near its pretrained embedding. Left free, rare
# words memorise their reviews, and a second epoch gains nothing.
TRUSTED_COUNT = 30_000
_CUT_WEIGHTS = np.array([1, 0.5, 0.5, 1], np.float32) / 100  # the two ends matter most


class Plan(NamedTuple):
    embedding_size: int
    width: int  # of the convolution, in words
    epochs: int
    word_dropout: float


class Fitted(NamedTuple):
    weights: Weights
    embeddings: jax.Array  # the last row is a text's edge


class _State(NamedTuple):
    fitted: Fitted
    moments: optax.OptState
    squares: jax.Array  # each word's summed squared gradients


def _optimiser() -> optax.GradientTransformation:
    """Muon for the matrices and Adam for the rest."""

    def is_matrix(weights: Weights) -> dict[str, bool]:
        return {name: name in MATRICES for name in weights}

    def axes(weights: Weights) -> Weights:
        return jax.tree.map(lambda _: optax.contrib.MuonDimensionNumbers(), weights)

    muon = optax.chain(optax.contrib.scale_by_muon(weight_dimension_numbers=axes), optax.scale(2))
    return optax.chain(
        optax.partition({True: muon, False: optax.scale_by_adam(b2=0.99)}, is_matrix),
        optax.add_decayed_weights(WEIGHT_DECAY, is_matrix),
    )


def fit(
    plan: Plan,
    epochs: list[Tokens],
    targets: np.ndarray,
    sources: np.ndarray,
    pretrained: np.ndarray,
    rng: np.random.Generator,
) -> Fitted:
    """Each epoch is a view of the same texts. `targets` are [text, cut] probabilities."""
    edge, embeddings = len(pretrained), pretrained[:, : plan.embedding_size]
    embeddings = embeddings * EMBEDDING_SPREAD / embeddings.std()
    counts = np.append(np.bincount(epochs[0].ids, minlength=edge), len(targets))
    paces = jnp.sqrt(counts / (counts + TRUSTED_COUNT))
    weights = initial_weights(embeddings.shape[1], plan.width, sources.max() + 1, rng)
    fitted = Fitted(weights, jnp.pad(embeddings, ((0, 1), (0, 0))))
    state = _State(fitted, _optimiser().init(weights), jnp.zeros(edge + 1))
    done = 0
    for tokens in track(epochs, f"Training a network for {len(epochs)} epochs"):
        for batch in batches(tokens, rng.permutation(len(tokens)), edge, rng, plan.word_dropout):
            share = done / (len(epochs) * len(tokens))
            rate = min(0.01 + share / 0.02, (1 - share) / 0.8, 1.0)
            state = _step(state, batch, targets[batch.rows], sources[batch.rows], paces, rate)
            done += int(np.count_nonzero(batch.rows >= 0))
    return state.fitted


@functools.partial(jax.jit, donate_argnums=0)
def _step(
    state: _State,
    batch: PackedTexts,
    targets: jax.Array,
    sources: jax.Array,
    paces: jax.Array,
    rate: float,
) -> _State:
    def loss(weights: Weights, embeddings: jax.Array) -> jax.Array:
        answers = logits(weights, embeddings, batch) + weights["source_bias"][sources]
        return (
            optax.sigmoid_binary_cross_entropy(answers, targets) @ _CUT_WEIGHTS @ (batch.rows >= 0)
        )

    (weights, embeddings), words = state.fitted, batch.words
    of_weights, of_words = jax.grad(loss, (0, 1))(weights, embeddings[words])
    updates, moments = _optimiser().update(of_weights, state.moments, weights)
    weights = jax.tree.map(lambda weight, update: weight - RATE * rate * update, weights, updates)
    # AdaGrad, on the batch's own words alone.
    squares = state.squares.at[words].add((of_words**2).mean(axis=1))
    steps = EMBEDDING_RATE * rate * paces[words] / jnp.sqrt(squares[words] + 1e-7)
    return _State(
        Fitted(weights, embeddings.at[words].add(-steps[:, None] * of_words)), moments, squares
    )


def predict(fitted: Fitted, tokens: Tokens, sources: np.ndarray) -> np.ndarray:
    """[text, cut] log-odds, each text's source included."""

    def each() -> Iterator[np.ndarray]:
        edge = len(fitted.embeddings) - 1
        for batch in batches(tokens, np.arange(len(tokens)), edge, np.random.default_rng(0)):
            yield np.asarray(_predict(fitted, batch))[batch.rows >= 0]

    return np.concatenate(list(each())) + np.asarray(fitted.weights["source_bias"])[sources]


@jax.jit
def _predict(fitted: Fitted, batch: PackedTexts) -> jax.Array:
    return logits(fitted.weights, fitted.embeddings[batch.words], batch)
