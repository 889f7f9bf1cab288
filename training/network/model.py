"""The network in JAX. `fervor.kernel.network` is the same one, folded into tables."""

import functools

import jax
import jax.numpy as jnp
import numpy as np

from fervor.features import ATTENTION_LIMIT, CASES, CHANNELS, HIDDEN
from training.network.batches import SENTENCES, TEXTS, PackedTexts

CUTS = 4  # it answers "more than 1 star?", and so on to "more than 4?"
EMBEDDING_SIZE, EMBEDDING_SPREAD = 128, 0.5
MATRICES = ("filters", "sentence", "text")

Weights = dict[str, jax.Array]


def initial_weights(
    embedding_size: int, width: int, sources: int, rng: np.random.Generator
) -> Weights:
    def random(inputs: int, outputs: int, scale: float = 1) -> jax.Array:
        return jnp.asarray(rng.normal(0, scale / np.sqrt(inputs), (inputs, outputs)))

    return {
        "filters": random(embedding_size, width * CHANNELS, width**-0.5),
        "cases": jnp.zeros((CASES, CHANNELS)),
        "filter_bias": jnp.zeros(CHANNELS),
        "sentence": random(CHANNELS, HIDDEN),
        "sentence_bias": jnp.zeros(HIDDEN),
        "sentence_place": jnp.zeros((3, HIDDEN)),
        "sentence_length": jnp.zeros(HIDDEN),
        "attention": random(HIDDEN, 1, 0.1),
        "text": random(2 * HIDDEN, HIDDEN),
        "text_bias": jnp.zeros(HIDDEN),
        "text_length": jnp.zeros(HIDDEN),
        "cuts": random(HIDDEN, CUTS, 0.3),
        "cut_bias": jnp.linspace(1.5, 0, CUTS),
        # Each corpus has its own share of each star. This takes that up, and is not served.
        "source_bias": jnp.zeros((sources, CUTS)),
    }


def outputs(w: Weights, embeddings: jax.Array, batch: PackedTexts) -> jax.Array:
    """[text, HIDDEN]. `embeddings` are those of `batch.words`."""
    filtered = (embeddings @ w["filters"]).reshape(len(embeddings), -1, CHANNELS)
    width = filtered.shape[1]
    responses = jax.nn.one_hot(batch.cases, CASES) @ w["cases"] + w["filter_bias"]
    for position in range(width):
        neighbours = jnp.roll(batch.tokens, width // 2 - position)
        responses += filtered[:, position].at[neighbours].get(mode="promise_in_bounds")

    sentences = peaks(responses, batch.sentence_of, SENTENCES)[:-1] @ w["sentence"]
    lengths = jnp.append(batch.lengths, 0)[batch.text_of, None]
    sentences += batch.places @ w["sentence_place"] + lengths * w["sentence_length"]
    sentences = jax.nn.relu(sentences + w["sentence_bias"])

    attention = jnp.exp(jnp.clip(sentences @ w["attention"], -ATTENTION_LIMIT, ATTENTION_LIMIT))
    per_text = functools.partial(jax.ops.segment_sum, segment_ids=batch.text_of, num_segments=TEXTS)
    attended = per_text(sentences * attention) / (per_text(attention) + 1e-6)
    pooled = jnp.hstack([attended, peaks(sentences, batch.text_of, TEXTS)[:-1]])
    return jax.nn.relu(
        pooled @ w["text"] + batch.lengths[:, None] * w["text_length"] + w["text_bias"]
    )


def logits(w: Weights, embeddings: jax.Array, batch: PackedTexts) -> jax.Array:
    """[text, CUTS]"""
    return outputs(w, embeddings, batch) @ w["cuts"] + w["cut_bias"]


def _highest(values: jax.Array, groups: jax.Array, count: int) -> jax.Array:
    """Each group's highest value, or 0, in each column; one more row for what is not in use."""
    return jnp.zeros((count + 1, values.shape[1])).at[groups].max(values, mode="promise_in_bounds")


def _forward(values: jax.Array, groups: jax.Array, count: int) -> tuple:
    highest = _highest(values, groups, count)
    return highest, (values == highest[groups], groups)


def _backward(count: int, saved: tuple, gradient: jax.Array) -> tuple:
    is_peak, groups = saved
    return jnp.where(is_peak, gradient[groups], 0), None


# JAX's own gradient of a scattered maximum takes several more scatters, to break ties.
peaks = jax.custom_vjp(_highest, nondiff_argnums=(2,))
peaks.defvjp(_forward, _backward)
