"""`fervor report`: what changed in files of reviews, and why."""

from datetime import datetime
from pathlib import Path

import click

from fervor.files.layout import Layout
from fervor_cli.file_options import FILES, file_options
from fervor_cli.options import MODEL, examples, setting_options
from fervor_cli.terminal import tell
from stream_app.settings import Settings

DATE = click.DateTime(["%Y-%m-%d"])


@click.command(
    "report",
    epilog=examples(
        "fervor report reviews.csv --out report.html",
        "fervor report exports/ --brand Acme --until 2025-03-31 --out march.html",
        "fervor report reviews.parquet --json",
    ),
)
@click.argument("files", type=FILES, nargs=-1, required=True)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="The page to write.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@click.option("--since", type=DATE, help="Leave out the reviews before this day.")
@click.option("--until", type=DATE, help="Leave out the reviews after this day.")
@setting_options(*MODEL)
@file_options
def command(
    files: tuple[str, ...],
    out: Path | None,
    as_json: bool,
    since: datetime | None,
    until: datetime | None,
    settings: Settings,
    layout: Layout,
) -> None:
    """Write one page on what changed lately, and why.

    It also has the urgent reviews, the brands side by side, and their trends. It needs no broker.
    """
    if not out and not as_json:
        raise click.UsageError("Give --out report.html for the page, or --json, or both.")
    if as_json and str(out) == "-":
        raise click.UsageError("--json takes standard output. Give --out the name of a file.")

    import msgspec

    from fervor.files.folders import find_files
    from fervor.report.counts import to_day
    from fervor.report.page import render
    from fervor_cli.report import report_on
    from fervor_cli.score.output import destination

    paths = find_files(files, tell)
    if out and out.exists() and any(path.exists() and out.samefile(path) for path in paths):
        raise click.UsageError(f"{out} is also one of the files to read. Give another --out.")
    days = range(to_day(since or datetime.min), to_day(until or datetime.max) + 1)
    model = settings.load_model()
    report = report_on(model, paths, layout, days if since or until else None, every_brand=as_json)
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(report.as_json())))
    if out:
        with destination(out) as file:
            file.write(render(report).encode())
        found = f"{len(report.changes)} change(s)" if report.dates else "no dates"
        tell(f"Wrote {out}: {report.reviews:,} review(s), {found}.")
