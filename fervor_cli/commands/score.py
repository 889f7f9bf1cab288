"""`fervor score`: a file's reviews, scored with no broker."""

import gc

import click

from fervor.files.layout import Layout
from fervor_cli.file_options import FILE, file_options
from fervor_cli.options import MODEL, examples, setting_options
from fervor_cli.terminal import tell
from stream_app.settings import Settings


@click.command(
    "score",
    epilog=examples(
        'fervor score --text "Broke on day one. Never again."',
        "fervor score reviews.xlsx --format csv > scored.csv",
        "fervor score - --format jsonl --explain < reviews.jsonl",
    ),
)
@click.argument("file", type=FILE, required=False)
@click.option("--text", "texts", multiple=True, help="Score this, not a file. May be repeated.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "jsonl", "csv"]),
    default="table",
    show_default=True,
)
@click.option("--explain", is_flag=True, help="Add the phrases that weighed most.")
@setting_options(*MODEL)
@file_options
def command(
    file: str | None,
    texts: tuple[str, ...],
    form: str,
    explain: bool,
    settings: Settings,
    layout: Layout,
) -> None:
    """Score a file of reviews, with no broker.

    FILE is CSV, TSV, xlsx, JSON, JSON Lines, Parquet or lines of text, or - for standard input.
    One row comes out for each review, in order.
    """
    if (file is None) == (not texts):
        raise click.UsageError('Give either a FILE (- for standard input) or --text "...".')

    # Imports and rows make millions of objects and next to no cycles: look for those rarely.
    gc.set_threshold(200_000)

    from fervor.scored import score_reviews
    from fervor_cli.score import output

    model = settings.load_model()
    if file is None:
        explain = explain or form == "table"
        # An argument that is not UTF-8 arrives with lone surrogates, which cannot be written.
        typed = [text.encode(errors="replace").decode() for text in texts]
        render = output.begin(form, ["text"], explain)
        output.write(render(score_reviews(model, typed, explain=explain), None))
    else:
        from fervor_cli.score.from_file import score_file

        counts = score_file(model, file, layout, form, explain, tell)
        by_label = ", ".join(f"{count:,} {label}" for label, count in counts.items())
        tell(f"Scored {sum(counts.values()):,} review(s): {by_label}.")
    gc.freeze()  # nor on the way out
