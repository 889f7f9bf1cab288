"""Reviews in several languages: each language's go to its own model, and to no other."""

from collections import Counter

import numpy as np

from fervor.bundle import UNDETERMINED, Bundle
from fervor.classifier import Classifier
from fervor.errors import FervorError
from training.corpus import Corpus
from training.intake import require_enough
from training.progress import say
from training.recipes import adapt

# A few texts of any language are taken for another, and must not train that one's model.
LEAST_SHARE = 0.02
SURE_FROM = 5  # words


def by_language(bundle: Bundle, corpus: Corpus) -> dict[str | None, Corpus]:
    """The commonest first, and without strays. None stands for those that it does not know."""
    if not bundle.profiles:
        return {UNDETERMINED: corpus}
    languages = Classifier(bundle).score(corpus.texts).languages
    is_sure = np.array([len(text.split(None, SURE_FROM)) >= SURE_FROM for text in corpus.texts])
    counts = Counter(languages[is_sure | np.equal(languages, None) | ~is_sure.any()])
    return {
        language: corpus.take(languages == language)
        for language, count in counts.most_common()
        if count >= LEAST_SHARE * counts.total()
    }


def adapt_each(corpus: Corpus, start: Bundle, *, seed: int) -> Bundle:
    """A language with too few of the reviews keeps its model."""
    models = {}
    for language, part in by_language(start, corpus).items():
        if language not in start.models:
            say(f"Left out {len(part):,} that the model cannot read.")
            continue
        try:
            require_enough(part)
        except FervorError as error:
            say(f"The model for {language} stays as it was. {error}")
            continue
        if language != UNDETERMINED:
            say(f"Adapting the model for {language} to {len(part):,} reviews.")
        models[language] = adapt.train(part, start.models[language], seed=seed)
    if not models:
        raise FervorError(
            "No language that the model reads has enough reviews. Leave out --from, to train a "
            "model from nothing."
        )
    return start.with_models(models)
