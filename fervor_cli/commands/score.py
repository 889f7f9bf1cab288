"""`fervor score`: a file's reviews, scored with no broker."""

import gc
import os
import sys
from pathlib import Path

import click

from fervor.files.layout import Layout
from fervor_cli.file_options import FILES, file_options
from fervor_cli.options import MODEL, examples, setting_options
from fervor_cli.terminal import tell
from stream_app.settings import Settings

FORMATS = ("table", "jsonl", "csv", "parquet")


@click.command(
    "score",
    epilog=examples(
        'fervor score --text "Broke on day one. Never again."',
        "fervor score reviews.xlsx --out scored.csv",
        "fervor score exports/ --brand Acme --out scored.parquet",
        "fervor score - --format jsonl --explain < reviews.jsonl",
    ),
)
@click.argument("files", type=FILES, nargs=-1)
@click.option("--text", "texts", multiple=True, help="Score this, not a file. May be repeated.")
@click.option(
    "--format",
    "form",
    type=click.Choice(FORMATS),
    help="[default: as the name of --out ends, or else table]",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to this file, not to standard output.",
)
@click.option("--explain", is_flag=True, help="Add the phrases that weighed most.")
@setting_options(*MODEL)
@file_options
def command(
    files: tuple[str, ...],
    texts: tuple[str, ...],
    form: str | None,
    out: Path | None,
    explain: bool,
    settings: Settings,
    layout: Layout,
) -> None:
    """Score files of reviews, with no broker.

    FILES are CSV, TSV, xlsx, JSON, JSON Lines, Parquet or lines of text, folders of them, or - for
    standard input. One row comes out for each review, in order.
    """
    if bool(files) == bool(texts):
        raise click.UsageError('Give either a FILE (- for standard input) or --text "...".')
    suffix = out.suffix[1:].lower() if out else ""
    if not form and suffix not in (*FORMATS, "", "txt"):
        raise click.UsageError(
            f"Cannot write .{suffix}. End --out in .csv, .jsonl or .parquet, or give --format."
        )
    form = form or (suffix if suffix in FORMATS else "table")

    # Imports and rows make millions of objects and next to no cycles: look for those rarely.
    gc.set_threshold(200_000)
    # Arrow's own allocator takes 60 MB more, in huge pages that the system must first clear.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")

    from fervor.files.folders import find_files
    from fervor_cli.score import output

    paths = find_files(files, tell)
    if out and out.exists() and any(path.exists() and out.samefile(path) for path in paths):
        raise click.UsageError(f"{out} is also one of the files to score. Give another --out.")
    model = settings.load_model()
    with output.destination(out) as file:
        if texts:
            output.write_texts(model, texts, form, explain or form == "table", file)
        else:
            _import_arrow_alone()
            from fervor_cli.score.from_file import score_files

            counts = score_files(model, paths, layout, form, explain, file, tell)
            by_label = ", ".join(f"{count:,} {label}" for label, count in counts.items())
            tell(f"Scored {sum(counts.values()):,} review(s): {by_label}.")
    gc.freeze()  # nor on the way out


def _import_arrow_alone() -> None:
    """Arrow looks for pandas once, for its first array. Importing that would take 0.2 s."""
    import pyarrow as pa

    path, sys.path = sys.path, []
    pa.array([])
    sys.path = path
