import numpy as np

from fervor import Classifier, storage
from tests.support.models import random_bundle, random_texts
from training.compact import compact, low_rank


def test_a_table_of_low_rank_loses_only_rounding():
    rng = np.random.default_rng(0)
    table = (rng.normal(size=(3000, 40)) @ rng.normal(size=(40, 384)) * 3).round().astype(np.int8)
    expanded = np.asarray(low_rank(table.reshape(-1, 3, 128), 40), np.int8)
    assert np.abs(expanded.reshape(table.shape) - table).max() <= 2


def test_a_compact_model_scores_alike_once_saved(tmp_path):
    model, texts = random_bundle(), random_texts(200)
    storage.save(compact(model), tmp_path)
    before, after = (m.score(texts) for m in (Classifier(model), Classifier.load(tmp_path)))
    np.testing.assert_allclose(after.very_negative, before.very_negative, atol=2e-3)
