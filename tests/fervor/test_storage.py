import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from fervor import Classifier, FervorError, storage
from tests.support.models import random_bundle, random_texts

VERSIONS = {"network": "e74a172dbe05", "tf-idf": "cddc84aaaf2e"}


@pytest.fixture
def folder(tmp_path):
    storage.save(random_bundle(), tmp_path)
    return tmp_path


def edit_manifest(folder, **changes):
    manifest = folder / storage.MANIFEST
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | changes))


@pytest.mark.parametrize("tf_idf", [False, True])
def test_a_saved_model_scores_as_before(tmp_path, tf_idf):
    bundle, texts = random_bundle(tf_idf=tf_idf), random_texts(50)
    version = storage.save(bundle, tmp_path)
    loaded = Classifier.load(tmp_path)
    assert loaded.version == version
    assert (
        loaded.score(texts).very_negative == Classifier(bundle).score(texts).very_negative
    ).all()


@pytest.mark.parametrize("kind", ["network", "tf-idf"])
def test_a_bundle_of_format_1_scores_as_when_it_was_saved(kind):
    kept = Path(__file__).with_name("format-1") / kind
    expected = json.loads((kept / "scores.json").read_text(encoding="utf-8"))
    model = Classifier.load(kept)
    scores = model.score(list(expected))
    assert model.version == VERSIONS[kind]
    both = np.transpose([scores.very_negative, scores.very_positive])
    np.testing.assert_allclose(both, list(expected.values()), atol=1e-5)


def test_saving_again_leaves_one_bundle_and_the_users_files(folder):
    (folder / "notes.txt").write_text("mine")
    old = Classifier.load(folder).version
    assert storage.save(random_bundle(seed=1), folder) == Classifier.load(folder).version != old
    assert sorted(path.suffix for path in folder.iterdir()) == [".json", ".npz", ".txt"]


def test_another_programs_manifest_is_not_overwritten(tmp_path):
    (tmp_path / storage.MANIFEST).write_text('{"name": "a web app"}')
    with pytest.raises(FervorError, match="other than a model"):
        storage.save(random_bundle(), tmp_path)


@pytest.mark.parametrize("pattern", ["*.npz", "*.json"])
@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b"?" + b[1:], lambda b: b""]
)
def test_a_damaged_file_is_refused(folder, pattern, damage):
    (file,) = folder.glob(pattern)
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(FervorError, match="damaged"):
        Classifier.load(folder)


def test_arrays_that_do_not_fit_together_never_reach_the_kernel(tmp_path):
    bundle = random_bundle()
    bundle.extractor.vocabulary.corrections[0] = 99_999
    storage.save(bundle, tmp_path)
    with pytest.raises(FervorError, match="damaged"):
        Classifier.load(tmp_path)


def test_spellings_that_do_not_match_their_words_are_refused(tmp_path):
    bundle = random_bundle()
    vocabulary = replace(bundle.extractor.vocabulary, spellings=np.frombuffer(b"it", np.uint8))
    storage.save(
        replace(bundle, extractor=replace(bundle.extractor, vocabulary=vocabulary)), tmp_path
    )
    with pytest.raises(FervorError, match="damaged"):
        Classifier.load(tmp_path)


def test_models_with_different_alphabets_are_refused(tmp_path):
    bundle = storage.load()[0]
    bundle.models["it"].extractor.vocabulary.alphabet[-1] ^= 1
    storage.save(replace(bundle, models={n: bundle.models[n] for n in ("es", "it")}), tmp_path)
    with pytest.raises(FervorError, match="different alphabets"):
        Classifier.load(tmp_path)


def test_a_later_format_asks_for_an_upgrade(folder):
    edit_manifest(folder, format=storage.FORMAT + 1)
    with pytest.raises(FervorError, match="Upgrade"):
        Classifier.load(folder)


def test_a_folder_without_a_model_says_what_to_name(tmp_path):
    with pytest.raises(FervorError, match="training wrote"):
        Classifier.load(tmp_path)


def test_the_bundled_models_name_is_no_place_to_save():
    with pytest.raises(FervorError, match="Name another"):
        storage.check_target(Path("default"))
