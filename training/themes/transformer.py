"""A pretrained transformer, fine-tuned on the English labels, as a teacher of the theme heads.

It reads word order, and knows words that the labels lack, so its errors are not the heads'.
"""

import functools
from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
import optax
from scipy.special import expit, softmax

from training.encoder import ENGLISH, Encoder
from training.network.model import Weights
from training.progress import track
from training.themes.head import PRIORS

RATE, OUTPUT_RATE = 1.5e-4, 3e-3
FROZEN_LAYERS = 2  # they cost as much to train as the others, and add little
# Texts are padded to these, so that JAX compiles few programs.
LENGTHS = (12, 16, 20, 24, 32, 40, 48, 64, 80, 96, 128, 160)
_PIECES_AT_ONCE = 1536
_OPTIMISER = optax.chain(optax.clip_by_global_norm(1), optax.scale_by_adam(b2=0.98))


def fine_tune(texts: Sequence[str], targets: np.ndarray, rng: np.random.Generator) -> dict:
    """The weights after one epoch on [text, tag] `targets`."""
    encoder = Encoder(ENGLISH, LENGTHS[-1] + 1)
    weights = {k: v for k, v in encoder.weights.items() if "encoder" in k or "LayerNorm" in k}
    fixed = ("embeddings", *(f"encoder.layer.{at}." for at in range(FROZEN_LAYERS)))
    frozen = {k: jnp.asarray(weights.pop(k)) for k in list(weights) if k.startswith(fixed)}
    weights |= {name: np.zeros((encoder.size, len(PRIORS))) for name in ("queries", "values")}
    weights = jax.tree.map(jnp.asarray, weights | {"bias": np.array(PRIORS)})
    shape = encoder.config["num_hidden_layers"], encoder.config["num_attention_heads"]
    moments, batches = _OPTIMISER.init(weights), _batches(encoder.pieces(texts), rng)
    for at, (rows, pieces) in enumerate(track(batches, "Fine-tuning a transformer")):
        rate = min((at + 1) / 30, (1 - at / len(batches)) / 0.7, 1.0)
        batch = encoder.embedded(pieces), pieces > 0, targets[rows]
        weights, moments = _step(weights, moments, frozen, batch, rate, shape)
    return jax.device_get(weights)


def predict(weights: dict, texts: Sequence[str]) -> np.ndarray:
    """[text, tag] probabilities."""
    found = np.empty((len(texts), len(PRIORS)), np.float32)
    for rows, states in Encoder(ENGLISH, LENGTHS[-1], weights).states(texts):
        attention = softmax(states @ weights["queries"], axis=1)
        found[rows] = _logits(weights, states, attention)
    return expit(found)


def _logits(w: Weights, states: jax.Array | np.ndarray, attention: jax.Array) -> jax.Array:
    """[text, tag]. Each tag attends to pieces of its own."""
    return (attention * (states @ w["values"])).sum(axis=1) + w["bias"]


def _batches(
    pieces: list[list[int]], rng: np.random.Generator
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Rows, and their [row, piece] ids with 0 for padding.

    Longer texts are left out, as their tags may rest on what would be cut off.
    """
    groups = np.searchsorted(LENGTHS, list(map(len, pieces)))
    batches: list[tuple[np.ndarray, np.ndarray]] = []
    for group, length in enumerate(LENGTHS):
        alike, size = rng.permutation(np.flatnonzero(groups == group)), _PIECES_AT_ONCE // length
        for rows in alike[len(alike) % size :].reshape(-1, size):
            ids = [pieces[row] + [0] * (length - len(pieces[row])) for row in rows]
            batches.append((rows, np.array(ids)))
    return [batches[at] for at in rng.permutation(len(batches))]


def states(w: Weights, embedded: jax.Array, mask: jax.Array, layers: int, heads: int) -> jax.Array:
    """What `Encoder.states` gives, in floats and with gradients. `mask` is added to attention."""

    def dense(name: str, value: jax.Array) -> jax.Array:
        return value @ w[f"{name}.weight"].T + w[f"{name}.bias"]

    def norm(name: str, value: jax.Array) -> jax.Array:
        value = jax.nn.standardize(value, epsilon=1e-12)
        return value * w[f"{name}.LayerNorm.weight"] + w[f"{name}.LayerNorm.bias"]

    def residual(name: str, value: jax.Array, skipped: jax.Array) -> jax.Array:
        return norm(name, dense(f"{name}.dense", value) + skipped)

    def attend(name: str, value: jax.Array) -> jax.Array:
        q, k, v = (
            dense(f"{name}.{part}", value).reshape(*mask.shape, heads, -1).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        shares = jax.nn.softmax(q @ k.mT / np.sqrt(q.shape[-1]) + mask[:, None, None])
        return (shares @ v).swapaxes(1, 2).reshape(value.shape)

    state = norm("embeddings", embedded.reshape(mask.size, -1))
    for at in range(layers):
        layer = f"encoder.layer.{at}"
        state = residual(
            f"{layer}.attention.output", attend(f"{layer}.attention.self", state), state
        )
        wide = jax.nn.gelu(dense(f"{layer}.intermediate.dense", state))
        state = residual(f"{layer}.output", wide, state)
    return state.reshape(embedded.shape)


@functools.partial(jax.jit, donate_argnums=(0, 1), static_argnames="shape")
def _step(
    weights: Weights,
    moments: optax.OptState,
    frozen: Weights,
    batch: tuple,
    rate: float,
    shape: tuple[int, int],
) -> tuple[Weights, optax.OptState]:
    embedded, used, targets = batch
    mask = jnp.where(used, 0, -1e4)

    def loss(w: Weights) -> jax.Array:
        last = states(frozen | w, embedded, mask, *shape)
        attention = jax.nn.softmax(last @ w["queries"] + mask[..., None], axis=1)
        return optax.sigmoid_binary_cross_entropy(_logits(w, last, attention), targets).sum() / 32

    updates, moments = _OPTIMISER.update(jax.grad(loss)(weights), moments)
    rates = {name: rate * (RATE if "." in name else OUTPUT_RATE) for name in weights}
    return jax.tree.map(lambda w, u, r: w - r * u, weights, updates, rates), moments
