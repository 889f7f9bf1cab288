"""`fervor train`: a model from rated reviews or verdicts, new or adapted from another."""

import dataclasses
import importlib
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fervor.files.layout import Layout
from fervor_cli import options
from fervor_cli.file_options import FILES, file_options
from fervor_cli.options import examples
from fervor_cli.terminal import tell

if TYPE_CHECKING:
    from fervor.bundle import Model
    from training.corpus import Corpus


@click.command(
    "train",
    epilog=examples(
        "fervor train reviews.csv --from default --out models/mine",
        "fervor train --from default --verdicts verdicts.jsonl --out models/mine",
        "fervor train avaliacoes.csv --from default --language pt --out models/six",
        "fervor train corpora/ --recipe paper --out models/paper",
    ),
)
@click.argument("files", type=FILES, nargs=-1)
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
    help="Adapt `default` (the bundled model) or the model in a folder.",
)
@click.option(
    "--verdicts",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
    multiple=True,
    help="Learn from corrections, with --from: JSON Lines with `text` and `label`.",
)
@click.option(
    "--language", metavar="CODE", help="Add the reviews' language to the model, such as pt."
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
    verdicts: tuple[Path, ...],
    language: str | None,
    recipe: str,
    network: bool,
    spacy_pipeline: str | None,
    seed: int,
    layout: Layout,
) -> None:
    """Train a model on rated reviews, or on verdicts."""
    if bool(start and not language) + (recipe != "default") + network > 1:
        raise click.UsageError("Give only one of --from, --recipe paper or lexicon, and --network.")
    if verdicts and not start:
        raise click.UsageError("Verdicts correct a model. Name it, as in --from default.")
    if not files and (language or not verdicts):
        raise click.UsageError("Give FILES of rated reviews, or only --from and --verdicts.")

    from fervor import Classifier, storage
    from training.checks import check_model
    from training.intake import for_training, load
    from training.recipes import correct, multilingual
    from training.verdicts import as_corpus, read_verdicts

    def from_nothing(corpus: "Corpus") -> "Model":
        module = importlib.import_module(f"training.recipes.{recipe}")
        extra = {"network": network} if recipe == "default" else {}
        return module.train(corpus, seed=seed, spacy_pipeline=spacy_pipeline, **extra)

    storage.check_target(out)
    original, version = storage.load(start)
    corrections = read_verdicts(verdicts)
    corpus = for_training(load(files, layout)) if files else None

    bundle = dataclasses.replace(original, about={})
    if corpus and not start:
        bundle = multilingual.train_each(corpus, original, from_nothing, language)
    elif corpus and language and language not in bundle.models:
        bundle = multilingual.add_language(corpus, bundle, language, from_nothing)
    elif corpus:
        bundle = multilingual.adapt_each(corpus, bundle, seed=seed)
    if corrections:
        bundle = correct.train(corrections, bundle, seed=seed)
    check_model(Classifier(bundle), corpus or as_corpus(corrections))

    about = {"recipe": "adapted", "from": version} if start else {"recipe": recipe}
    sizes = {"seed": seed, "reviews": len(corpus or ()), "verdicts": len(corrections)}
    version = storage.save(dataclasses.replace(bundle, about=about | sizes | bundle.about), out)
    tell(f"Wrote model {version} to {out}. Use it with --model {out}")
