"""Kafka's jars, which Maven fetches once into the user's cache, and the JVM that runs them."""

import contextlib
import shutil
import subprocess
import tempfile
from pathlib import Path

import platformdirs

from fervor.errors import FervorError

VERSION = "4.1.0"  # as in deploy/compose.yaml
# A quick start and a small footprint matter more here than a broker's top speed.
LIGHT = ("-Xmx512m", "-Xms64m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData")


def java(version: str = VERSION) -> list[str]:
    """The command that runs a class or a source file, with Kafka on its class path."""
    return [_program("java"), *LIGHT, "-cp", str(_jars(version) / "*")]


def _jars(version: str) -> Path:
    folder = platformdirs.user_cache_path("fervor", ensure_exists=True) / f"kafka-{version}"
    if folder.exists():
        return folder
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        maven = [_program("mvn"), "--batch-mode", "--quiet", "dependency:copy-dependencies"]
        maven += [f"-Dkafka.version={version}", "-DoutputDirectory=jars"]
        shutil.copy(Path(__file__).with_name("pom.xml"), scratch)
        done = subprocess.run(maven, cwd=scratch, capture_output=True, text=True)
        if done.returncode:
            cause = (done.stdout + done.stderr).strip().partition("\n")[0]
            raise FervorError(f"Maven could not fetch Kafka {version}: {cause}")
        with contextlib.suppress(OSError):  # another process was quicker
            Path(scratch, "jars").rename(folder)
    return folder


def _program(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise FervorError(
        f"Apache Kafka needs Java 17 or later and Maven, and {name} is not on PATH. "
        "On Debian: apt install default-jdk-headless maven"
    )
