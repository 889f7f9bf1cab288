import numpy as np
from sklearn.preprocessing import normalize

from tests.support import needs, rated
from training import doc2vec
from training.intake import load
from training.vocabulary import build_vocabulary


def tokens_of(texts):
    vocabulary = build_vocabulary(texts)
    return vocabulary.encode(texts), len(vocabulary)


def test_one_pass_comes_close_to_gensims_inference_on_unseen_reviews():
    tokens, words = tokens_of(load([needs.shared("data/train/makeupalley.jsonl.gz")]).texts)
    documents = doc2vec.sample_documents(tokens, seed=0, max_tokens=doc2vec.MAX_TOKENS)
    unseen, seen = documents[:200], documents[200:]
    model = doc2vec.fit(seen, seed=0)
    table = doc2vec.compile_table(model, seen, words)

    ours = normalize([table.weights[ids] @ table.vectors[ids] for ids in unseen])
    gensims = normalize([model.infer_vector(list(map(str, ids))) for ids in unseen])
    assert (ours * gensims).sum(axis=1).mean() >= 0.9
    # The vectors of different reviews differ, or any one vector would pass.
    assert (ours * np.roll(gensims, 1, axis=0)).sum(axis=1).mean() < 0.6


def test_the_sample_stops_at_its_cap_and_holds_no_unknown_word():
    texts = [f"{text} x{row}" for row, text in enumerate(rated.invented(500)[0])]
    documents = doc2vec.sample_documents(tokens_of(texts)[0], seed=0, max_tokens=1000)
    assert 900 < sum(map(len, documents)) < 1100
    assert all(ids.all() for ids in documents)
