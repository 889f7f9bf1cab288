"""Learning from verdicts, in two steps: what they say of all reviews, then what of their own."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits
from xxhash import xxh3_64_hexdigest

from fervor.bundle import UNDETERMINED, Bundle, Model
from fervor.classifier import Classifier
from fervor.errors import FervorError
from fervor.labels import ENDS, UNSCORED
from training.features import extract
from training.progress import say
from training.recipes.generalise import generalise
from training.recipes.memorise import memorise
from training.verdicts import Verdicts


def train(verdicts: Verdicts, start: Bundle, *, seed: int) -> Bundle:
    """Each verdict goes to the model of its own language."""
    texts, labels = np.array(list(verdicts), object), np.array(list(verdicts.values()))
    before = Classifier(start).score(texts)
    is_scored = before.codes != UNSCORED
    if not is_scored.any():
        raise FervorError(
            f"The model cannot read any of the {len(texts):,} verdicts' texts. If they are in "
            "another language, first add that from rated reviews."
        )
    models = {}
    for language in dict.fromkeys(before.languages[is_scored]):
        own = is_scored & (before.languages == language)
        name = language or UNDETERMINED
        with threadpool_limits(1):
            models[name] = _correct(
                start.models[name], texts[own].tolist(), before.codes[own], labels[own], seed
            )
    bundle = start.with_models(models)

    is_wrong, is_right = before.codes != labels, Classifier(bundle).score(texts).codes == labels
    say(
        f"{np.sum(is_wrong & is_right):,} of {is_wrong.sum():,} corrected texts now get their new "
        f"label, and {np.sum(~is_wrong & is_right):,} of {np.sum(~is_wrong):,} confirmed ones keep "
        "theirs."
    )
    if not is_right.all():
        say(
            "The rest are unscored, or urgent and so never praise, or too short to change "
            "without changing many other reviews."
        )
    return bundle


def _correct(
    model: Model, texts: list[str], given: np.ndarray, labels: np.ndarray, seed: int
) -> Model:
    rows, learned = extract(model.extractor, texts), set(model.about.get("verdict_hashes", ()))
    hashes = [xxh3_64_hexdigest(text.encode()) for text in texts]
    # It was made to get earlier verdicts right, so those would show it as better than it is.
    is_new = np.array([each not in learned for each in hashes])
    for end in range(len(ENDS)):
        alerts = is_new & (given == end)
        model = generalise(model, end, rows.take(alerts), labels[alerts] == end, seed)
    about = model.about | {"verdict_hashes": sorted(learned.union(hashes))}
    return replace(memorise(model, rows, labels), about=about)
