"""The `fervor` command: its subcommands, and how their errors are shown."""

from typing import Any

import click

from fervor.errors import FervorError
from fervor_cli.commands import (
    broker,
    dead_letters,
    demo,
    evaluate,
    inbox,
    lexicon,
    replay,
    report,
    reproduce,
    score,
    serve,
    soak,
    train,
    worker,
)
from fervor_cli.options import examples
from fervor_cli.terminal import printable

COMMANDS = (
    broker,
    dead_letters,
    demo,
    evaluate,
    inbox,
    lexicon,
    replay,
    report,
    reproduce,
    score,
    serve,
    soak,
    train,
    worker,
)
EXTRAS = {
    "train": {"gensim", "matplotlib", "scipy", "sklearn", "spacy", "threadpoolctl"},
    "network": {
        "ctranslate2",
        "huggingface_hub",
        "jax",
        "onnx",
        "onnxruntime",
        "optax",
        "safetensors",
        "tokenizers",
        "wordfreq",
    },
}


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # `| head`: click ends quietly
        except (FervorError, OSError) as error:
            raise click.ClickException(printable(str(error))) from error
        except ModuleNotFoundError as error:
            package = (error.name or "").partition(".")[0]
            for extra, packages in EXTRAS.items():
                if package in packages:
                    raise click.ClickException(
                        f"This command needs {package}, from the `{extra}` extra. In a clone of "
                        f"Fervor, run `uv sync --extra {extra}` or `pip install '.[{extra}]'`. "
                        f"Elsewhere, install `fervor[{extra}]` from where you got Fervor."
                    ) from error
            raise


@click.group(
    "fervor",
    cls=Commands,
    commands=[module.command for module in COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=examples(
        "fervor demo",
        "fervor score reviews.csv",
        "fervor worker --broker kafka:9092",
        'eval "$(_FERVOR_COMPLETE=bash_source fervor)"  # completion; also zsh, fish',
    ),
)
@click.version_option(package_name="fervor", message="%(package)s %(version)s")
def main() -> None:
    """Alerts for very negative and very positive reviews."""
