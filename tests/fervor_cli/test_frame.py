import re
import subprocess
import sys
from importlib.metadata import requires, version

import click
import pytest

from fervor_cli.main import EXTRAS, main
from tests.support.command import fervor

COMMANDS = main.list_commands(click.Context(main))


def test_help_lists_the_commands_and_loads_nothing_slow():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "fervor_cli", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    for name in COMMANDS:
        assert f"\n  {name} " in result.stdout
    assert "...\n" not in result.stdout.partition("Commands:")[2]  # no summary is cut off
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "numba", "pyarrow", "rich", "faust", "confluent_kafka"}


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_examples(name):
    assert f"fervor {name}" in fervor(name, "--help").stdout.partition("Examples:")[2]


def test_version():
    assert fervor("--version").stdout == f"fervor {version('fervor')}\n"


def test_the_shell_completes_a_command():
    asked = {"_FERVOR_COMPLETE": "bash_complete", "COMP_WORDS": "fervor sc", "COMP_CWORD": "1"}
    assert fervor(env=asked).stdout.split() == ["plain,score"]


@pytest.mark.parametrize("extra", EXTRAS)
def test_every_package_of_an_extra_leads_to_it(extra):
    known = {"scikit-learn", *(name.replace("_", "-") for name in set().union(*EXTRAS.values()))}
    wanted = [line for line in requires("fervor") if re.search(f"extra == .{extra}.", line)]
    assert set() < {re.match(r"[\w-]+", line)[0] for line in wanted} <= known | {"fervor"}


def test_a_missing_extra_is_named(tmp_path):
    reviews = tmp_path / "reviews.csv"
    reviews.write_text("text,rating\n" + "".join(f"Review {n},{n % 5 + 1}\n" for n in range(999)))
    hidden = "import sys; sys.modules.update(scipy=None, sklearn=None, gensim=None, spacy=None)"
    script = f"{hidden}; import fervor_cli.__main__"
    command = [sys.executable, "-c", script, "train", reviews, "--out", tmp_path / "model"]
    result = subprocess.run([*command, "--recipe=paper"], capture_output=True, text=True)
    assert result.returncode == 1
    assert "--extra train" in result.stderr
    assert "Traceback" not in result.stderr
