import os

import pytest

from training.bundled.stages import Stages


def job(folder, ran, fail_at=None):
    def work(name):
        if name == fail_at:
            raise KeyboardInterrupt
        ran.append(name)
        return name.upper()

    stage = Stages(folder)
    return [stage(name, work, name) for name in "abc"]


def test_a_stopped_job_resumes_where_it_was(tmp_path):
    ran = []
    with pytest.raises(KeyboardInterrupt):
        job(tmp_path, ran, fail_at="c")
    assert job(tmp_path, ran) == ["A", "B", "C"]
    assert ran == ["a", "b", "c"]


def test_a_deleted_stage_is_redone_with_those_after_it(tmp_path):
    job(tmp_path, [])
    for path in tmp_path.iterdir():
        os.utime(path, (0, 0))
    (tmp_path / "b.pickle").unlink()
    job(tmp_path, ran := [])
    assert ran == ["b", "c"]
