import dataclasses
import shutil
from unittest.mock import Mock

import pytest

from fervor import Classifier, FervorError, storage
from stream_app.scoring.models import check_replacement
from tests.support.stream import ANGRY, GLAD, MILD, wait_until


def test_a_new_bundle_is_taken_up_a_bad_one_refused_and_no_review_lost(stream, tmp_path):
    folder = shutil.copytree(storage.locate(None), tmp_path / "model")
    bundle, old = storage.load(folder)
    worker, sent = stream.start_worker(model=str(folder)), []

    def keep_sending_until(result, count):
        def reloaded():
            sent.append(str(len(sent)))
            done = worker.metric("fervor_model_reloads_total", result=result) == count
            stream.send([{"id": sent[-1], "text": ANGRY}])
            return done

        wait_until(reloaded)
        stream.wait_until_done()
        return next(a["model"] for a in stream.alerts() if a["review"]["id"] == sent[-1])

    next(folder.glob("en-*.npz")).write_bytes(b"cut short")
    assert keep_sending_until("refused", 1) == old
    assert "Refused the new model" in worker.log.read_text()

    new = storage.save(dataclasses.replace(bundle.first, thresholds=(0.25, 0.25)), folder)
    assert keep_sending_until("loaded", 1) == new != old
    assert (
        worker.metric("fervor_model_info", version=new) == worker.metric("fervor_model_info") == 1
    )
    assert sorted(alert["review"]["id"] for alert in stream.alerts()) == sorted(sent)


def test_a_model_that_would_read_few_recent_reviews_or_flag_all_is_refused():
    bundled, texts = Classifier.load(), [ANGRY, GLAD, MILD, MILD] * 5
    check_replacement(bundled, Classifier.load(very_negative_threshold=0.2), texts)
    with pytest.raises(FervorError, match="100% of the last 20 reviews"):
        check_replacement(bundled, Classifier.load(very_negative_threshold=0), texts)

    foreign = Mock(wraps=bundled, score=lambda texts: bundled.score([""] * len(texts)))
    with pytest.raises(FervorError, match="leave 100% of the last 20 reviews unscored"):
        check_replacement(bundled, foreign, texts)
    check_replacement(foreign, foreign, texts)  # no worse than today


def test_a_worker_tries_a_new_model_on_its_recent_reviews(stream, tmp_path):
    folder = shutil.copytree(storage.locate(None), tmp_path / "model")
    worker = stream.start_worker(model=str(folder))
    stream.send([{"text": MILD}] * 20)
    stream.wait_until_done()
    storage.save(dataclasses.replace(storage.load(folder)[0].first, thresholds=(0.0, 0.0)), folder)
    wait_until(lambda: worker.metric("fervor_model_reloads_total", result="refused"))
    assert "of the last 20 reviews" in worker.log.read_text()
