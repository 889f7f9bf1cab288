"""`fervor reproduce`: the papers' experiments, beside their published figures."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from fervor_cli import options
from fervor_cli.options import examples
from fervor_cli.terminal import tell

if TYPE_CHECKING:
    from training.papers.results import Results

data = click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    required=True,
    help="The folder that holds test/, train/ and lexicons/.",
)
quick = click.option("--quick", is_flag=True, help="Use a sample of the reviews.")


@click.group(
    "reproduce",
    epilog=examples(
        "fervor reproduce lexicon --data data",
        "fervor reproduce supervised --data data --quick",
    ),
)
def command() -> None:
    """Run the papers' experiments, beside their published figures."""


@command.command()
@data
@quick
@options.spacy_pipeline
@options.seed
def lexicon(data: Path, quick: bool, spacy_pipeline: str | None, seed: int) -> None:
    """The 2018 paper: lexicons of extreme words, with no other learning."""
    from training.papers import lexicon_experiment
    from training.papers.results import published

    results = lexicon_experiment.run(data, pipeline=spacy_pipeline, quick=quick, seed=seed)
    _show(results, (published(2018), published(2018)))


@command.command()
@data
@quick
@click.option(
    "--chart",
    type=click.Path(dir_okay=False, path_type=Path),
    default="supervised.png",
    show_default=True,
    help="Where to draw the comparison, as PNG, SVG or PDF.",
)
@options.spacy_pipeline
@options.seed
def supervised(data: Path, quick: bool, chart: Path, spacy_pipeline: str | None, seed: int) -> None:
    """The 2019 paper: three classifiers on 19 sets of features."""
    from training.papers import supervised_experiment
    from training.papers.chart import draw
    from training.papers.results import published

    if chart.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise click.BadParameter("it must end in .png, .svg or .pdf.", param_hint="--chart")
    results = supervised_experiment.run(data, pipeline=spacy_pipeline, quick=quick, seed=seed)
    _show(results, (published(2019), {}))  # the paper left the very positive end for later
    chart.parent.mkdir(parents=True, exist_ok=True)
    draw(results).savefig(chart)
    tell(f"Wrote {chart}")


def _show(ends: tuple["Results", "Results"], in_paper: tuple["Results", "Results"]) -> None:
    from training.evaluation.metrics import END_NAMES
    from training.papers.results import lines

    for table in map(lines, END_NAMES, ends, in_paper):
        click.echo("\n".join([*table, ""]))
