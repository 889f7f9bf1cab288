"""`fervor lexicon`: VERY-NEG and VERY-POS, from reviews or from count tables."""

from pathlib import Path

import click

from fervor.errors import FervorError
from fervor.files.layout import Layout
from fervor_cli import options
from fervor_cli.file_options import FILES, file_options
from fervor_cli.options import examples
from fervor_cli.terminal import tell


@click.command(
    "lexicon",
    epilog=examples(
        "fervor lexicon hotels.csv books.jsonl --out lexicons",
        "fervor lexicon counts.csv --counts --borderline 2 --out lexicons",
    ),
)
@click.argument("files", type=FILES, nargs=-1, required=True)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder for very-neg.csv and very-pos.csv.",
)
@click.option(
    "--borderline",
    type=click.IntRange(1),
    metavar="B",
    help="How many ratings are extreme at each end.  [default: a fifth of each file's scale]",
)
@click.option(
    "--counts", is_flag=True, help="FILES are tables of Word,Tag,Category,Freq,Total,Corpus."
)
@options.spacy_pipeline
@file_options
def command(
    files: tuple[str, ...],
    out: Path,
    borderline: int | None,
    counts: bool,
    spacy_pipeline: str | None,
    layout: Layout,
) -> None:
    """Build lexicons of extreme words from rated reviews.

    Each file is one corpus, and a word's weight is its mean over the corpora.
    """
    from fervor.files.folders import find_files
    from training.intake import load
    from training.lexicon import build_lexicons, count_reviews
    from training.lexicon_files import read_counts, write_lexicons

    if counts:
        corpora = read_counts(map(str, find_files(files, tell)), layout)
    else:
        corpora = count_reviews(load(files, layout), spacy_pipeline)
    lexicons = build_lexicons(corpora, borderline)
    if not any(lexicons):
        raise FervorError(
            "No word has a weight. A lexicon needs adjectives or adverbs, in a corpus with more "
            "than one class: some ratings at an end of the scale, and some that are not."
        )
    write_lexicons(lexicons, out)
    for name, lexicon in zip(("very-neg.csv", "very-pos.csv"), lexicons, strict=True):
        tell(f"Wrote {len(lexicon):,} words to {out / name}")
