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
from training.network.model import EMBEDDING_SPREAD, MATRICES, Weights, initial_weights, logits
from training.progress import track

WEIGHT_DECAY = 0.1
_CUT_WEIGHTS = np.array([1, 0.5, 0.5, 1], np.float32) / 100  # the two ends matter most


class Plan(NamedTuple):
    epochs: int
    word_dropout: float
    rate: float = 0.003
    embedding_rate: float = 0.6
    # A word seen far fewer times than this stays near its first embedding. Left free, rare
    # words memorise their reviews, and a second epoch gains nothing.
    trusted_count: int = 30_000


class Fitted(NamedTuple):
    """A word's embedding is the sum of some rows, and words that share a row learn together."""

    weights: Weights
    rows: jax.Array
    parts: jax.Array  # [word, part]: which rows. The last word is a text's edge.

    def embeddings(self, words: np.ndarray) -> jax.Array:
        return functools.reduce(jnp.add, (self.rows[part] for part in self.parts[words].T))


class _State(NamedTuple):
    fitted: Fitted
    moments: optax.OptState
    squares: jax.Array  # each row's summed squared gradients


def optimiser() -> optax.GradientTransformation:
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


def untrained(pretrained: np.ndarray, width: int, sources: int, rng: np.random.Generator) -> Fitted:
    """Each word's embedding is one row, which starts as `pretrained`'s."""
    rows = jnp.pad(pretrained * EMBEDDING_SPREAD / pretrained.std(), ((0, 1), (0, 0)))
    weights = initial_weights(rows.shape[1], width, sources, rng)
    return Fitted(weights, rows, jnp.arange(len(rows))[:, None])


def fit(
    start: Fitted,
    plan: Plan,
    epochs: list[Tokens],
    targets: np.ndarray,
    sources: np.ndarray,
    rng: np.random.Generator,
) -> Fitted:
    """Each epoch is a view of the same texts. `targets` are [text, cut] probabilities or NaN."""
    edge, parts = len(start.parts) - 1, np.asarray(start.parts)
    of_words = np.append(np.bincount(epochs[0].ids, minlength=edge), len(targets))
    counts = np.bincount(parts.ravel(), of_words.repeat(parts.shape[1]), len(start.rows))
    paces = plan.embedding_rate * jnp.sqrt(counts / (counts + plan.trusted_count))
    start = jax.tree.map(jnp.array, start)  # a copy, as each step overwrites its input
    state = _State(start, optimiser().init(start.weights), jnp.zeros(len(counts)))
    done = 0
    for tokens in track(epochs, f"Training a network for {len(epochs)} epochs"):
        for batch in batches(tokens, rng.permutation(len(tokens)), edge, rng, plan.word_dropout):
            share = done / (len(epochs) * len(tokens))
            rate = min(0.01 + share / 0.02, (1 - share) / 0.8, 1.0)
            rows = batch.rows
            state = _step(state, batch, targets[rows], sources[rows], paces, plan.rate, rate)
            done += int(np.count_nonzero(rows >= 0))
    return state.fitted


@functools.partial(jax.jit, donate_argnums=0)
def _step(
    state: _State,
    batch: PackedTexts,
    targets: jax.Array,
    sources: jax.Array,
    paces: jax.Array,
    pace: float,
    rate: float,
) -> _State:
    def loss(weights: Weights, embeddings: jax.Array) -> jax.Array:
        answers = logits(weights, embeddings, batch) + weights["source_bias"][sources]
        return (known_losses(answers, targets, batch) @ _CUT_WEIGHTS).sum()

    weights, rows, parts = state.fitted
    of_weights, of_words = jax.grad(loss, (0, 1))(weights, state.fitted.embeddings(batch.words))
    updates, moments = optimiser().update(of_weights, state.moments, weights)
    weights = jax.tree.map(lambda weight, update: weight - pace * rate * update, weights, updates)
    # AdaGrad, on the batch's own rows alone.
    used = parts[batch.words]
    squares = state.squares.at[used].add((of_words**2).mean(axis=1, keepdims=True))
    steps = rate * paces[used] / jnp.sqrt(squares[used] + 1e-7)
    rows = rows.at[used].add(-steps[..., None] * of_words[:, None])
    return _State(Fitted(weights, rows, parts), moments, squares)


def known_losses(answers: jax.Array, targets: jax.Array, batch: PackedTexts) -> jax.Array:
    """Cross-entropy, and 0 where a target is NaN or a row is not in use."""
    known = (batch.rows >= 0)[:, None] & ~jnp.isnan(targets)
    return optax.sigmoid_binary_cross_entropy(answers, jnp.nan_to_num(targets)) * known


def predict(fitted: Fitted, tokens: Tokens, sources: np.ndarray) -> np.ndarray:
    """[text, cut] log-odds, each text's source included."""

    def each() -> Iterator[np.ndarray]:
        edge = len(fitted.parts) - 1
        for batch in batches(tokens, np.arange(len(tokens)), edge, np.random.default_rng(0)):
            yield np.asarray(_predict(fitted, batch))[batch.rows >= 0]

    return np.concatenate(list(each())) + np.asarray(fitted.weights["source_bias"])[sources]


@jax.jit
def _predict(fitted: Fitted, batch: PackedTexts) -> jax.Array:
    return logits(fitted.weights, fitted.embeddings(batch.words), batch)
