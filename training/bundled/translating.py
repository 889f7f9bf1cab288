"""English reviews in German and French, which have few of products and apps. By T5, in 8 bits."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import ctranslate2
import numpy as np
from ctranslate2.specs import LayerSpec, TransformerSpec
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from training.corpus import Corpus

_MODEL = "google-t5/t5-small"
TARGETS = {"de": "German", "fr": "French"}
_SOURCES = ("amazon2", "amazon_a", "amazon_g", "amazon_l", "app", "back", "googleplay", "womens")
_TIDY = re.compile(r"[A-Z][ -~]{25,220}[.!]")
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?])\s+|\n+")
# Where T5 is lost it recites a hotel's review, of which it must have read many.
_RECITED = re.compile(r"(?i)h[oô]tel|room|zimmer|chambre|staff|frühstück|déjeuner|accueil|\blage\b")


def is_faithful(translation: str) -> bool:
    return not _RECITED.search(translation)


class Translator:
    def __init__(self) -> None:
        self._tokenizer = Tokenizer.from_file(hf_hub_download(_MODEL, "tokenizer.json")).compile()
        spec = _specification(load_file(hf_hub_download(_MODEL, "model.safetensors")))
        with tempfile.TemporaryDirectory() as folder:
            spec.save(folder)
            self._model = ctranslate2.Translator(folder, compute_type="int8", intra_threads=1)

    def translate(self, texts: Sequence[str], language: str) -> list[str]:
        """Sentence by sentence: given several, T5 leaves some out."""
        parts = [[s for s in _BETWEEN_SENTENCES.split(text) if s.strip()] for text in texts]
        prompts = [
            f"translate English to {TARGETS[language]}: {sentence[0].upper()}{sentence[1:]}"
            for sentences in parts
            for sentence in sentences
        ]
        results = self._model.translate_batch(
            [list(map(str, self._tokenizer.encode(p, padding=None).ids)) for p in prompts],
            beam_size=1,
            max_batch_size=128,
            max_decoding_length=80,
        )
        done = (self._tokenizer.decode(list(map(int, r.hypotheses[0]))) for r in results)
        return [" ".join(islice(done, len(sentences))) for sentences in parts]


def _specification(weights: dict[str, np.ndarray]) -> TransformerSpec:
    """CTranslate2's own converter does this too, but needs PyTorch. A token's name is its id."""
    spec = TransformerSpec.from_config((6, 6), 8, relative_attention_bias=True, rms_norm=True)

    def attention(part: LayerSpec, name: str, groups: list[str]) -> None:
        part.queries_scale = 1.0
        for linear, group in zip(part.linear, groups, strict=True):
            linear.weight = np.vstack([weights[f"{name}.{each}.weight"] for each in group])

    for side, stack in [("encoder", spec.encoder), ("decoder", spec.decoder)]:
        stack.scale_embeddings = False
        stack.layer_norm.gamma = weights[f"{side}.final_layer_norm.weight"]
        distances = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        for block, layer in enumerate(stack.layer):
            name, parts = f"{side}.block.{block}.layer", [layer.self_attention, layer.ffn]
            attention(layer.self_attention, f"{name}.0.SelfAttention", ["qkv", "o"])
            layer.self_attention.relative_attention_bias = distances
            layer.self_attention.relative_attention_max_distance = np.int32(128)
            if side == "decoder":
                attention(layer.attention, f"{name}.1.EncDecAttention", ["q", "kv", "o"])
                parts.insert(1, layer.attention)
            for place, part in enumerate(parts):
                part.layer_norm.gamma = weights[f"{name}.{place}.layer_norm.weight"]
            dense = f"{name}.{len(parts) - 1}.DenseReluDense"
            layer.ffn.linear_0.weight = weights[f"{dense}.wi.weight"]
            layer.ffn.linear_1.weight = weights[f"{dense}.wo.weight"]
    shared = weights["shared.weight"]
    for part in (spec.encoder.embeddings[0], spec.decoder.embeddings, spec.decoder.projection):
        part.weight = shared
    spec.decoder.scale_outputs = shared.shape[1] ** -0.5
    names = list(map(str, range(len(shared))))
    spec.register_source_vocabulary(names)
    spec.register_target_vocabulary(names)
    spec.config.bos_token = spec.config.decoder_start_token = "0"
    spec.config.eos_token, spec.config.unk_token = "1", "2"
    spec.validate()
    spec.optimize("int8")
    return spec


def worth_translating(corpus: Corpus, seed: int) -> Corpus:
    """Short, tidy reviews of products and apps, untitled, in an order that takes stars in turn."""
    texts = [text[skip:] for text, skip in zip(corpus.texts, corpus.title_lengths, strict=True)]
    wanted = np.array([name.startswith(_SOURCES) for name in corpus.names])[corpus.sources]
    rows = np.flatnonzero(wanted & [bool(_TIDY.fullmatch(text)) for text in texts])
    rows = np.random.default_rng(seed).permutation(rows)
    by_star = [rows[corpus.stars[rows] == star] for star in range(1, 6)]
    untitled = replace(corpus, texts=texts, title_lengths=0 * corpus.title_lengths)
    return untitled.take(np.ravel(list(zip(*by_star, strict=False))))
