import subprocess
import sys

PROGRAM = """
import os, numba
from stream_app.worker import restart_after_compiling

print(os.getpid(), flush=True)
with restart_after_compiling():
    numba.njit(cache=True)(lambda: 1)()
"""


def test_only_a_start_that_compiles_starts_over_and_it_keeps_its_process(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    first, second = (
        subprocess.check_output([sys.executable, tmp_path / "program.py"]).split() for _ in range(2)
    )
    assert first == [first[0]] * 2
    assert len(second) == 1
