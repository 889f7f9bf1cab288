"""The `fervor` command line. Each module here that defines `command` is one subcommand.

`--help` imports them all, so a module imports what is slow inside its function.
"""

import importlib
import pkgutil
from typing import Any

import click

from fervor.errors import FervorError
from stream_app.terminal import printable

EXTRAS = {
    "train": {"gensim", "matplotlib", "scipy", "sklearn", "spacy", "threadpoolctl"},
    "network": {"huggingface_hub", "jax", "onnxruntime", "optax", "tokenizers"},
}


def examples(*lines: str) -> str:
    """An epilog for `--help`, which click leaves unwrapped."""
    return "\n  ".join(["\b\nExamples:", *lines])


def tell(message: str) -> None:
    """Messages go to standard error, as standard output is for data."""
    click.echo(printable(message), err=True)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__))
        return [name for name in names if self.get_command(ctx, name)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.replace("-", "_")
        if name not in (module.name for module in pkgutil.iter_modules(__path__)):
            return None
        return getattr(importlib.import_module(f"{__name__}.{name}"), "command", None)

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
