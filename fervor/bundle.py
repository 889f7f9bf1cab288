"""A bundle as plain data: a model for each language, and what tells the languages apart.

A model is what turns a text into features, and the linear layer over them.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fervor.labels import ENDS, TAGS
from fervor.low_rank import LowRank
from fervor.vocabulary import Vocabulary

DOC2VEC_SIZE = 100
UNDETERMINED = "und"  # ISO 639's code, for a model whose language nobody named


@dataclass(frozen=True)
class Doc2Vec:
    """A text's vector is the mean of its words' `vectors`, by their `weights`."""

    vectors: np.ndarray | LowRank  # [word, DOC2VEC_SIZE]
    weights: np.ndarray


@dataclass(frozen=True)
class Ngrams:
    """The columns are the vocabulary's words and then these `pairs` of them.

    A text's value in a column is its count over the square root of the text's tokens or,
    with `idf`, the 2019 paper's `(1 + log tf) * idf`, the row scaled to length 1.
    """

    pairs: np.ndarray  # [pair, 2], commonest first
    idf: np.ndarray | None = None  # [column]; 0 leaves a column out


@dataclass(frozen=True)
class Network:
    """A trained network, folded into what `fervor.kernel.network` reads."""

    filters: np.ndarray | LowRank  # int8 [word, WIDTH, CHANNELS]; one more row is a text's edge
    cases: np.ndarray  # int16 [CASES, CHANNELS], the convolution's bias included
    layers: np.ndarray  # int16 [2, CHANNELS / 2, HIDDEN, 2]: the sentence's, then the text's
    vectors: np.ndarray  # float32 [row, HIDDEN]


@dataclass(frozen=True)
class Extractor:
    """Everything below the last layer."""

    vocabulary: Vocabulary
    word_classes: np.ndarray  # bool [word, COUNTED]; see `fervor.features`
    ngrams: Ngrams
    doc2vec: Doc2Vec
    network: Network | None = None

    @property
    def ngram_columns(self) -> int:
        return len(self.vocabulary) + len(self.ngrams.pairs)

    @property
    def network_outputs(self) -> int:
        return self.network.vectors.shape[1] if self.network else 0


@dataclass(frozen=True)
class LastLayer:
    """Each feature's weight for each end, [feature, 2]. With `bias`, they sum to log-odds."""

    ngrams: np.ndarray
    doc2vec: np.ndarray
    lexicon: np.ndarray  # the counts in the order of COUNTED, then their proportions
    network: np.ndarray
    bias: np.ndarray


@dataclass(frozen=True)
class ThemeHead:
    """Gives the tags of `fervor.labels`; see `fervor.kernel.themes`. A last row is a bias."""

    rows: np.ndarray  # int8 [word, THEME_CHANNELS]
    sentence: np.ndarray  # [THEME_CHANNELS + 1, THEME_HIDDEN]
    text: np.ndarray  # [2 * THEME_CHANNELS + 1, THEME_HIDDEN]: the words' maxima, then their sums
    outputs: np.ndarray  # [2 * THEME_HIDDEN + 1, tag]: from the sentence's layer, then the text's
    thresholds: np.ndarray  # [tag], as probabilities


@dataclass(frozen=True)
class Model:
    """Reads one language."""

    extractor: Extractor
    last_layer: LastLayer
    thresholds: tuple[float, float]
    about: dict[str, Any] = field(default_factory=dict)  # how it was made; plain JSON
    themes: ThemeHead | None = None
    # bool [n-gram column]. A text with none of these raises no alert, and evidence prefers them.
    opinions: np.ndarray | None = None

    @property
    def outputs(self) -> tuple[str, ...]:
        """What it gives a probability for."""
        return ENDS + TAGS if self.themes else ENDS


@dataclass(frozen=True)
class Profile:
    """A language's commonest spellings, and how common they are."""

    spellings: np.ndarray  # UTF-8, a line each
    logs: np.ndarray  # float16: the logarithm of each one's share of all words


@dataclass(frozen=True)
class Bundle:
    """A text goes to the model of the language whose profile fits it best, if that has a model.

    The first model takes the texts that could be in any language. With no profiles, it takes all.
    """

    models: dict[str, Model]
    profiles: dict[str, Profile] = field(default_factory=dict)
    about: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, model: "Model | Bundle") -> "Bundle":
        return model if isinstance(model, Bundle) else cls({UNDETERMINED: model}, {}, model.about)

    @property
    def first(self) -> Model:
        return next(iter(self.models.values()))

    def with_models(self, models: dict[str, Model]) -> "Bundle":
        """With these in place of its models for the same languages."""
        return replace(self, models=self.models | models)
