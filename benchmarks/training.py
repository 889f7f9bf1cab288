"""`fervor train` and `fervor evaluate`, at their usual size and ten times that. All start cold."""

import json
import random
import tempfile
from pathlib import Path

from benchmarks.files import FERVOR, measure
from benchmarks.peer import DATA, Line, corpus, stars

USUAL = 5000
TARGETS = {("train --from default", USUAL): "under 60 s"}


def run(quick: bool) -> list[Line]:
    """The quick run leaves out the larger size."""
    reviews = _distinct_reviews()
    measure([*FERVOR, "score", "--text", "Compile the kernel first."])
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "reviews.jsonl"), ["--out", f"{folder}/model"]
        commands = {
            "train --from default": out,
            "train": out,
            "train --recipe paper": out,
            "train --recipe lexicon": out,
            "evaluate": [],
            "evaluate --report": [f"{folder}/report.html"],
        }
        for count in [USUAL] if quick else [USUAL, 10 * USUAL]:
            path.write_text("".join(reviews[:count]))
            for command, rest in commands.items():
                cost = measure([*FERVOR, *command.split(), *rest, str(path)])
                name = f"fervor {command}, {count:,} reviews"
                lines += [
                    Line(name, "CPU s", cost.cpu),
                    Line(name, "s", cost.wall, target=TARGETS.get((command, count), "")),
                    Line(name, "MB", cost.megabytes),
                ]
    return lines


def _distinct_reviews() -> list[str]:
    """Lines of JSON, shuffled: hotels, phones and a supermarket, of about 800 bytes on average."""
    names = ("tripadvisor_lara", "amazon_lara_phones", "trustpilot_grocery")
    files = (corpus(DATA / f"train/{name}.jsonl.gz") for name in names)
    ratings = {review["text"]: stars(review) for file in files for review in file}
    lines = [json.dumps({"text": text, "rating": star}) + "\n" for text, star in ratings.items()]
    random.Random(0).shuffle(lines)
    return lines
