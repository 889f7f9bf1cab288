"""`fervor evaluate`: a model's quality on rated reviews."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from fervor.files.layout import Layout
from fervor_cli.file_options import FILES, file_options
from fervor_cli.options import MODEL, examples, setting_options
from fervor_cli.terminal import tell
from stream_app.settings import Settings

if TYPE_CHECKING:
    from training.evaluation.quality import Evaluation


@click.command(
    "evaluate",
    epilog=examples(
        "fervor evaluate reviews.csv",
        "fervor evaluate reviews.csv --model models/mine --precision 0.95 --report report.html",
        "fervor evaluate unseen.csv --model models/mine --against default",
    ),
)
@click.argument("files", type=FILES, nargs=-1, required=True)
@click.option(
    "--against",
    metavar="MODEL",
    help="Also compare with `default` or the model in a folder, at its own thresholds.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
@click.option(
    "--report",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write an HTML page, with the curves and the worst mistakes.",
)
@click.option(
    "--precision",
    type=click.FloatRange(0, 1, min_open=True),
    default=0.9,
    show_default=True,
    help="Find the threshold that gives this precision.",
)
@setting_options(*MODEL)
@file_options
def command(
    files: tuple[str, ...],
    against: str | None,
    as_json: bool,
    report: Path | None,
    precision: float,
    settings: Settings,
    layout: Layout,
) -> None:
    """Measure a model, and each threshold, on rated reviews."""
    import msgspec

    from fervor import Classifier
    from training.evaluation.comparison import compare
    from training.evaluation.quality import evaluate
    from training.intake import load

    model = settings.load_model()
    other = Classifier.load(against) if against else None
    corpus = load(files, layout)
    evaluation, probabilities = evaluate(model, corpus, precision, settings.model)
    if other:
        evaluation.against = compare(model, other, corpus)
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(evaluation)))
    else:
        _show(evaluation)
    if report:
        from training.evaluation.report import page

        report.parent.mkdir(parents=True, exist_ok=True)
        report.write_text(page(evaluation, corpus, probabilities), "utf-8", errors="replace")
        tell(f"Wrote {report}")


def _show(evaluation: "Evaluation") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from training.evaluation import wording

    console = Console(markup=False, highlight=False)

    def show_table(header: list[str], *rows: list[str]) -> None:
        table = Table(*header, box=box.SIMPLE_HEAD, show_edge=False)
        for row in rows:
            table.add_row(*row)
        console.print("", table)

    console.print(wording.headline(evaluation))
    for end, (name, quality) in enumerate(evaluation.ends()):
        console.print(f"\n{name}", style="bold")
        if not quality:
            console.print(wording.NOT_MEASURED)
            continue
        console.print(wording.at_own_threshold(quality))
        show_table(*wording.measures(quality))
        show_table(*wording.thresholds(quality))
        console.print()
        console.print(wording.for_wanted_precision(quality, evaluation.wanted_precision))
        if evaluation.against and (found := evaluation.differences(end)):
            show_table(*wording.differences(found))
            console.print()
            console.print(wording.which_is_better(found, evaluation.against.model))
