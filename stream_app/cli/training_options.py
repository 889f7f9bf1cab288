"""What the commands that call `training` have in common."""

import click

REVIEWS = click.Path(exists=True, allow_dash=True)  # a file, or a folder of them

spacy_pipeline = click.option(
    "--spacy-pipeline",
    metavar="NAME",
    help="The name or path of the spaCy pipeline that tags adjectives and adverbs.  "
    "[env var: FERVOR_SPACY_PIPELINE; default: en_core_web_sm]",
)
seed = click.option(
    "--seed",
    type=click.IntRange(0, 2**31 - 1),
    default=0,
    metavar="N",
    help="The same seed gives the same result.  [default: 0]",
)
