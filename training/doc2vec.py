"""gensim's Doc2Vec, compiled to a table that gives a text's vector in one pass over its words.

`infer_vector` runs gradient descent from a random start: slow, and never the same twice. In DBOW
each of its steps adds a multiple of a word's output row, so its result is close to a linear
function of the mean of those rows. A ridge regression finds that function.
"""

import numpy as np
from gensim.models import doc2vec as gensim
from gensim.models.doc2vec_inner import train_document_dbow
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from fervor.bundle import DOC2VEC_SIZE, Doc2Vec
from fervor.vocabulary import Tokens
from training.features import mean_vectors
from training.progress import step

EPOCHS = 20
MAX_TOKENS = 1_500_000
INFERRED = 3000  # texts that the ridge regression is fitted to


def word_vectors(tokens: Tokens, words: int, *, seed: int, max_tokens: int = MAX_TOKENS) -> Doc2Vec:
    """Trains on a sample of the texts. `words` is the size of the vocabulary."""
    documents = sample_documents(tokens, seed, max_tokens)
    with step(f"Training Doc2Vec on {len(documents):,} reviews"):
        return compile_table(fit(documents, seed), documents[:INFERRED], words)


def sample_documents(tokens: Tokens, seed: int, max_tokens: int) -> list[np.ndarray]:
    """The ids of the known words in each of some texts, chosen at random."""
    order = np.random.default_rng(seed).permutation(len(tokens))
    enough = np.searchsorted(np.cumsum(tokens.lengths[order]), max_tokens) + 1
    texts = (tokens.ids[tokens.offsets[row] : tokens.offsets[row + 1]] for row in order[:enough])
    return [ids[ids != 0] for ids in texts if ids.any()]


def as_words(documents: list[np.ndarray]) -> list[list[str]]:
    """gensim's words are the ids, as strings. Each is made once, to save memory."""
    names = np.arange(np.concatenate(documents).max() + 1).astype(str).astype(object)
    return [names[ids].tolist() for ids in documents]


def fit(documents: list[np.ndarray], seed: int) -> gensim.Doc2Vec:
    """A second worker would make the result random."""
    tagged = [gensim.TaggedDocument(words, [row]) for row, words in enumerate(as_words(documents))]
    return gensim.Doc2Vec(
        tagged, dm=0, vector_size=DOC2VEC_SIZE, epochs=EPOCHS, min_count=2, workers=1, seed=seed
    )


def compile_table(model: gensim.Doc2Vec, documents: list[np.ndarray], words: int) -> Doc2Vec:
    seen = np.array(model.wv.index_to_key, dtype=np.int64)
    rows = np.zeros((words, DOC2VEC_SIZE))
    rows[seen] = model.syn1neg
    # gensim skips frequent words at random; the chance that it keeps one is the word's weight.
    weights = np.zeros(words)
    weights[seen] = model.wv.expandos["sample_int"] / 2**32

    offsets = np.cumsum([0, *map(len, documents)])
    means = mean_vectors(Doc2Vec(rows, weights), np.concatenate(documents), offsets)
    ridge = Ridge(alpha=1e-3).fit(means, normalize([_infer(model, ids) for ids in documents]))
    # The map is affine and the shares sum to one, so it can be applied to the rows instead.
    vectors = ridge.predict(rows) * (weights > 0)[:, None]
    return Doc2Vec(vectors.astype(np.float16), weights.astype(np.float32))


def _infer(model: gensim.Doc2Vec, ids: np.ndarray) -> np.ndarray:
    """`infer_vector`, but starting from zero: its own start differs between processes."""
    words, vector = list(map(str, ids.tolist())), np.zeros((1, DOC2VEC_SIZE), np.float32)
    for alpha in np.linspace(model.alpha, model.min_alpha, model.epochs):
        train_document_dbow(
            model,
            words,
            [0],
            alpha,
            learn_words=False,
            learn_hidden=False,
            doctag_vectors=vector,
            doctags_lockf=np.ones(1, np.float32),
        )
    return vector[0]
