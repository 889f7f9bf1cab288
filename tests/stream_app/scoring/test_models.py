import dataclasses
import shutil

from fervor import storage
from tests.support.stream import ANGRY, wait_until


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

    next(folder.glob("arrays-*")).write_bytes(b"cut short")
    assert keep_sending_until("refused", 1) == old
    assert "Refused the new model" in worker.log.read_text()

    new = storage.save(dataclasses.replace(bundle.first, thresholds=(0.25, 0.25)), folder)
    assert keep_sending_until("loaded", 1) == new != old
    assert (
        worker.metric("fervor_model_info", version=new) == worker.metric("fervor_model_info") == 1
    )
    assert sorted(alert["review"]["id"] for alert in stream.alerts()) == sorted(sent)
