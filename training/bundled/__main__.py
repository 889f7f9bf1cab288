from pathlib import Path

import click

from fervor import storage
from training.bundled.recipe import build
from training.bundled.stages import Stages
from training.progress import say

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--stages", type=_FOLDER, default="build/stages", show_default=True)
@click.option("--out", type=_FOLDER, default="fervor/bundled", show_default=True)
def main(data: Path, stages: Path, out: Path) -> None:
    """Make the bundled model from the corpora in DATA. Run it again to resume.

    Delete a file in --stages to redo that stage and those after it.
    """
    storage.check_target(out)
    say(f"Wrote model {storage.save(build(data, Stages(stages)), out)} to {out}.")


if __name__ == "__main__":
    main()
