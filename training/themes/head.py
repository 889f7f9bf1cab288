"""The theme head in JAX, and its gradient descent. The kernel runs the same one, folded."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from scipy.special import expit

from fervor.bundle import ThemeHead
from fervor.labels import THEMES, URGENT_KINDS
from fervor.vocabulary import Tokens
from training.network.batches import SENTENCES, TEXTS, PackedTexts, batches
from training.network.fitting import known_losses, optimiser
from training.network.model import Weights, peaks
from training.progress import track

RATE, ROW_RATE = 0.005, 0.15
TRUSTED_COUNT = 100  # a word seen far fewer times stays near what its features say
_SUM_SCALE = 0.3  # brings a text's summed rows to the size of its peaks
PRIORS = [-2.0] * len(THEMES) + [-4.0] * len(URGENT_KINDS)

Epoch = tuple[Tokens, np.ndarray]  # texts, and [text, tag] probabilities or NaN


class Plan(NamedTuple):
    channels: int
    hidden: int
    epochs: int
    word_dropout: float


class Fitted(NamedTuple):
    """A word's row is `features @ weights["filters"] + own`. The last is a text's edge."""

    weights: Weights
    features: jax.Array
    own: jax.Array

    def rows(self) -> jax.Array:
        return self.features @ self.weights["filters"] + self.own


def logits(w: Weights, rows: jax.Array, batch: PackedTexts) -> jax.Array:
    """[text, tag]: the strongest sentence's, plus the whole text's. `rows` are of `batch.words`."""
    tokens = rows[batch.tokens]
    sentences = peaks(tokens, batch.sentence_of, SENTENCES)[:-1]
    each = jax.nn.relu(sentences @ w["sentence"] + w["sentence_bias"]) @ w["of_sentence"]
    # `peaks` stops at zero, so the logits are lifted above it and put back.
    strongest = peaks(each + 50, batch.text_of, TEXTS)[:-1] - 50

    text_of = jnp.append(batch.text_of, TEXTS)[batch.sentence_of]
    counts = jnp.bincount(text_of, length=TEXTS).clip(1)[:, None]
    sums = jax.ops.segment_sum(tokens, text_of, TEXTS) / jnp.maximum(counts**0.5, counts / 16)
    pooled = jnp.hstack([peaks(sentences, batch.text_of, TEXTS)[:-1], sums * _SUM_SCALE])
    return strongest + jax.nn.relu(pooled @ w["text"] + w["text_bias"]) @ w["of_text"] + w["bias"]


def fit(
    plan: Plan, features: np.ndarray, epoch: Callable[[], Epoch], rng: np.random.Generator
) -> Fitted:
    edge, weights = len(features), _initial_weights(plan, features.shape[1], rng)
    padded = jnp.pad(features, ((0, 1), (0, 0)))
    state = (
        weights,
        jnp.zeros((edge + 1, plan.channels)),
        optimiser().init(weights),
        jnp.zeros(edge + 1),
    )
    for number in track(range(plan.epochs), f"Training a theme head for {plan.epochs} epochs"):
        (tokens, targets), done = epoch(), 0
        counts = np.bincount(tokens.ids, minlength=edge + 1)
        paces = jnp.sqrt(counts / (counts + TRUSTED_COUNT))
        for batch in batches(tokens, rng.permutation(len(tokens)), edge, rng, plan.word_dropout):
            share = (number + done / len(tokens)) / plan.epochs
            rate = min(0.02 + share / 0.03, (1 - share) / 0.8, 1.0)
            state = _step(state, padded, batch, targets[batch.rows], paces, rate)
            done += int(np.count_nonzero(batch.rows >= 0))
    return Fitted(state[0], padded, state[1])


def predict(fitted: Fitted, tokens: Tokens) -> np.ndarray:
    """[text, tag] probabilities."""
    rows, order = fitted.rows(), np.arange(len(tokens))
    each = [
        np.asarray(_predict(fitted.weights, rows, batch))[batch.rows >= 0]
        for batch in batches(tokens, order, len(rows) - 1, np.random.default_rng(0))
    ]
    return expit(np.concatenate(each))


def fold(fitted: Fitted, ids: np.ndarray, thresholds: np.ndarray) -> ThemeHead:
    """The head of the words `ids`, its rows in 8 bits."""
    w, rows = fitted.weights, np.asarray(fitted.rows())[ids]
    unit = np.abs(rows).max(axis=0)[:, None] / 127
    return ThemeHead(
        rows=np.round(rows / unit.T).astype(np.int8),
        sentence=np.vstack([w["sentence"] * unit, w["sentence_bias"]]),
        text=np.vstack([w["text"] * np.vstack([unit, unit * _SUM_SCALE]), w["text_bias"]]),
        outputs=np.vstack([w["of_sentence"], w["of_text"], w["bias"]]),
        thresholds=thresholds,
    )


def _initial_weights(plan: Plan, features: int, rng: np.random.Generator) -> Weights:
    def random(inputs: int, outputs: int, scale: float = 1) -> jax.Array:
        return jnp.asarray(rng.normal(0, scale / np.sqrt(inputs), (inputs, outputs)))

    return {
        "filters": random(features, plan.channels, 0.5),
        "sentence": random(plan.channels, plan.hidden),
        "sentence_bias": jnp.zeros(plan.hidden),
        "of_sentence": random(plan.hidden, len(PRIORS), 0.3),
        "text": random(2 * plan.channels, plan.hidden),
        "text_bias": jnp.zeros(plan.hidden),
        "of_text": random(plan.hidden, len(PRIORS), 0.3),
        "bias": jnp.array(PRIORS),
    }


@functools.partial(jax.jit, donate_argnums=0)
def _step(
    state: tuple,
    features: jax.Array,
    batch: PackedTexts,
    targets: jax.Array,
    paces: jax.Array,
    rate: float,
) -> tuple:
    (weights, own, moments, squares), words = state, batch.words

    def loss(w: Weights, own: jax.Array) -> jax.Array:
        answers = logits(w, features[words] @ w["filters"] + own, batch)
        return known_losses(answers, targets, batch).sum() / 100

    of_weights, of_words = jax.grad(loss, (0, 1))(weights, own[words])
    updates, moments = optimiser().update(of_weights, moments, weights)
    weights = jax.tree.map(lambda weight, update: weight - RATE * rate * update, weights, updates)
    squares = squares.at[words].add((of_words**2).mean(axis=1))
    steps = ROW_RATE * rate * paces[words] / jnp.sqrt(squares[words] + 1e-7)
    return weights, own.at[words].add(-steps[:, None] * of_words), moments, squares


@jax.jit
def _predict(weights: Weights, rows: jax.Array, batch: PackedTexts) -> jax.Array:
    return logits(weights, rows[batch.words], batch)
