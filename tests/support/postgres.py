"""A PostgreSQL server of a test's own, on loopback."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

from fervor_cli.process import free_port
from tests.support import needs
from tests.support.stream import wait_until


class Postgres:
    def __init__(self, folder, durable):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self._programs = Path(debian[-1] if debian else needs.program("initdb")).resolve().parent
        self._folder, self._port, self._durable = folder, free_port(), durable
        self._as = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # it refuses to run as root
            shutil.chown(folder, "nobody")
            self._as["user"] = "nobody"
        options = "-D data -U fervor -A trust -E UTF8 --no-locale --no-sync"
        subprocess.run([self._programs / "initdb", *options.split()], check=True, **self._as)
        self.url = self._url("postgres")

    def start(self):
        options = f"-D data -h 127.0.0.1 -p {self._port} -c unix_socket_directories="
        options += "" if self._durable else " -F"
        self._process = subprocess.Popen(
            [self._programs / "postgres", *options.split()], **self._as
        )
        wait_until(self._answers)

    def stop(self):
        """As in a crash: connections are cut, and it recovers at the next start."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    def new_database(self):
        """Returns its URL."""
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://fervor:not-for-logs@127.0.0.1:{self._port}/{name}"

    def _answers(self):
        assert self._process.poll() is None, "PostgreSQL did not start"
        with contextlib.suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True


@contextlib.contextmanager
def server(durable=False):
    with tempfile.TemporaryDirectory() as folder:
        postgres = Postgres(folder, durable)
        postgres.start()
        try:
            yield postgres
        finally:
            postgres.stop()
