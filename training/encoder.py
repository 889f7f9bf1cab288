"""A pretrained BERT, run in 8-bit integers, which is about twice as fast as in floats."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from onnx import numpy_helper, parser
from safetensors.numpy import load_file
from tokenizers import Tokenizer

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_PIECES_AT_ONCE = 512
_LARGEST_WEIGHT = 63  # with 127, AVX2's sums of two products overflow


class Encoder:
    """Texts are cut to `longest` word pieces. `tuned` weights replace the pretrained ones."""

    def __init__(
        self, name: str = MULTILINGUAL, longest: int = 128, tuned: dict | None = None
    ) -> None:
        config = self.config = json.loads(Path(hf_hub_download(name, "config.json")).read_text())
        weights = load_file(hf_hub_download(name, "model.safetensors"))
        self.weights = {key.removeprefix("bert."): value for key, value in weights.items()}
        self.weights |= tuned or {}
        self.size, self._longest = config["hidden_size"], longest
        self._tokenizer = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json")).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(_graph(config, self.weights), options)

    def readings(self, texts: Sequence[str]) -> np.ndarray:
        """[text, size]: the mean of each text's states."""
        readings = np.empty((len(texts), self.size), np.float32)
        for rows, states in self.states(texts):
            readings[rows] = states.mean(axis=1)
        return readings

    def states(self, texts: Sequence[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Rows of `texts`, and their [row, piece, size] states. Equal lengths need no padding."""
        pieces = self.pieces(texts)
        lengths = np.array([len(ids) for ids in pieces])
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for rows in np.array_split(alike, -(len(alike) * length // -_PIECES_AT_ONCE)):
                embedded = self.embedded(np.array([pieces[row] for row in rows]))
                yield rows, self._session.run(None, {"embedded": embedded})[0]

    def pieces(self, texts: Sequence[str]) -> list[list[int]]:
        each = (self._tokenizer.encode(text, padding=None, truncation=None).ids for text in texts)
        return [[*ids[:-1][: self._longest - 1], ids[-1]] for ids in each]

    def embedded(self, pieces: np.ndarray) -> np.ndarray:
        """[row, piece, size]: the input of the first layer."""
        words, positions, kinds = (
            self.weights[f"embeddings.{table}_embeddings.weight"]
            for table in ("word", "position", "token_type")
        )
        return words[pieces] + positions[: pieces.shape[1]] + kinds[0]


def _graph(config: dict, weights: dict[str, np.ndarray]) -> bytes:
    """BERT's layers as an ONNX model."""
    lines: list[str] = []
    constants: list[np.ndarray] = []

    def node(operator: str, *inputs: str | np.ndarray) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                constants.append(value)
            names.append(value if isinstance(value, str) else f"c{len(constants) - 1}")
        lines.append(f"v{len(lines)} = {operator}({', '.join(names)})")
        return f"v{len(lines) - 1}"

    def dense(name: str, value: str) -> str:
        matrix, bias = weights[f"{name}.weight"].T, weights[f"{name}.bias"]
        unit = np.abs(matrix).max(axis=0) / _LARGEST_WEIGHT
        rounded, zeros = np.round(matrix / unit).astype(np.int8), np.zeros(len(unit), np.int8)
        return node("com.microsoft.DynamicQuantizeMatMul", value, rounded, unit, zeros, bias)

    def norm(name: str, value: str) -> str:
        scale, bias = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]
        return node("LayerNormalization<epsilon=1e-12>", value, scale, bias)

    def residual(name: str, value: str, skipped: str) -> str:
        return norm(name, node("Add", dense(f"{name}.dense", value), skipped))

    attend = f"com.microsoft.MultiHeadAttention<num_heads={config['num_attention_heads']}>"
    state = norm("embeddings", "embedded")
    for layer in (f"encoder.layer.{at}" for at in range(config["num_hidden_layers"])):
        parts = [dense(f"{layer}.attention.self.{p}", state) for p in ("query", "key", "value")]
        state = residual(f"{layer}.attention.output", node(attend, *parts), state)
        wide = node("com.microsoft.Gelu", dense(f"{layer}.intermediate.dense", state))
        state = residual(f"{layer}.output", wide, state)
    shape = f"float[rows, pieces, {config['hidden_size']}]"
    model = parser.parse_model(
        '<ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]>'
        f"bert ({shape} embedded) => ({shape} {state}) {{ {' '.join(lines)} }}"
    )
    for at, constant in enumerate(constants):
        model.graph.initializer.append(numpy_helper.from_array(constant, f"c{at}"))
    return model.SerializeToString()
