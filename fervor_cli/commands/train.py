"""`fervor train`: a model from rated reviews, made from nothing or from another model."""

import dataclasses
import functools
import importlib
from pathlib import Path
from typing import Any

import click

from fervor.files.layout import Layout
from fervor_cli import options
from fervor_cli.file_options import file_options
from fervor_cli.options import examples
from fervor_cli.terminal import tell


@click.command(
    "train",
    epilog=examples(
        "fervor train reviews.csv --from default --out models/mine",
        "fervor train avis.csv --spacy-pipeline fr_core_news_sm --out models/french",
        "fervor train corpora/ --recipe paper --out models/paper",
    ),
)
@click.argument("files", type=options.REVIEWS, nargs=-1, required=True)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    required=True,
    help="The model's folder. A model that is there is replaced once the new one is whole.",
)
@click.option(
    "--from",
    "start",
    metavar="MODEL",
    help="Adapt `default` (the bundled model) or the model in a folder. Best for English.",
)
@click.option(
    "--recipe",
    type=click.Choice(["default", "paper", "lexicon"]),
    default="default",
    help="How to train from nothing. `paper` and `lexicon` are the 2019 and 2018 papers' models.",
)
@click.option("--network", is_flag=True, help="Add the default recipe's network (slow).")
@options.spacy_pipeline
@options.seed
@file_options
def command(
    files: tuple[str, ...],
    out: Path,
    start: str | None,
    recipe: str,
    network: bool,
    spacy_pipeline: str | None,
    seed: int,
    layout: Layout,
) -> None:
    """Train a model on files, or folders, of rated reviews."""
    if (start is not None) + (recipe != "default") + network > 1:
        raise click.UsageError("Give only one of --from, --recipe paper or lexicon, and --network.")

    from fervor import storage
    from training.intake import for_training, load

    storage.check_target(out)
    about: dict[str, Any] = {"recipe": recipe, "seed": seed}
    if start is None:
        module = importlib.import_module(f"training.recipes.{recipe}")
        options = {"network": network} if recipe == "default" else {}
        train = functools.partial(module.train, spacy_pipeline=spacy_pipeline, **options)
    else:
        from training.recipes import multilingual

        original, version = storage.load(start)
        about |= {"recipe": "adapted", "from": version}
        train = functools.partial(
            multilingual.adapt_each, start=dataclasses.replace(original, about={})
        )

    corpus = for_training(load(files, layout))
    bundle = train(corpus, seed=seed)
    about |= {"reviews": len(corpus), **bundle.about}
    version = storage.save(dataclasses.replace(bundle, about=about), out)
    tell(f"Wrote model {version} to {out}. Use it with --model {out}")
