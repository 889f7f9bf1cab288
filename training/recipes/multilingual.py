"""Reviews in several languages: each language's go to its own model, and to no other."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from fervor.bundle import UNDETERMINED, Bundle, Model
from fervor.classifier import Classifier
from fervor.errors import FervorError
from training.corpus import Corpus
from training.intake import require_enough
from training.languages import check_room, with_language
from training.progress import say
from training.recipes import adapt

Recipe = Callable[[Corpus], Model]

# A few texts of any language are taken for another, and must not train that one's model.
LEAST_SHARE = 0.02
SURE_FROM = 30  # bytes; a shorter text often goes to the first language


def adapt_each(corpus: Corpus, start: Bundle, *, seed: int) -> Bundle:
    """A language with too few of the reviews keeps its model."""
    if not start.profiles:
        return start.with_models({UNDETERMINED: adapt.train(corpus, start.first, seed=seed)})
    parts = _by_language(start, corpus)
    if next(iter(parts)) is None:
        raise FervorError(
            "The reviews are mostly in a language that the model does not read. To add it, give "
            "its code, as in --language pt. Leave out --from to train a model of it alone."
        )
    models = {}
    for language, part in _enough(parts).items():
        say(f"Adapting the model for {language} to {len(part):,} reviews.")
        models[language] = adapt.train(part, start.models[language], seed=seed)
    return start.with_models(models)


def add_language(corpus: Corpus, start: Bundle, language: str, recipe: Recipe) -> Bundle:
    """From the reviews that are in none of its other languages. Those stay as they are."""
    check_room(start, language)
    languages = Classifier(start).score(corpus.texts).languages
    is_own = np.array([found in (None, language) for found in languages])
    if is_own.mean() < 0.2:
        [(commonest, _)] = Counter(languages).most_common(1)
        raise FervorError(
            f"The model reads most of these reviews as {commonest}. Leave out --language to adapt "
            "it to them, or leave out --from to train a model of them alone."
        )
    if not is_own.all():
        say(f"Left out {np.sum(~is_own):,} that are in the model's other languages.")
    corpus = corpus.take(is_own)
    require_enough(corpus)
    return with_language(start, language, recipe(corpus), corpus.texts)


def train_each(corpus: Corpus, bundled: Bundle, recipe: Recipe, unread: str | None) -> Bundle:
    """From nothing. The bundled model sorts the reviews; `unread` names those that it cannot."""
    bundle = Bundle({}, bundled.profiles)
    if unread:
        check_room(bundle, unread)
    parts = _by_language(bundled, corpus)
    if unread and unread not in parts and None in parts:
        parts = {language or unread: part for language, part in parts.items()}
    if not bundled.profiles or (not unread and sum(map(_is_enough, parts.values())) < 2):
        return Bundle.of(recipe(corpus))
    if next(iter(parts)) is None:
        raise FervorError(
            f"The reviews mix {', '.join(filter(None, parts))} with a language that Fervor cannot "
            "name. Give its code, as in --language pt, and each gets a model of its own."
        )
    for language, part in _enough(parts).items():
        say(f"Training a model for {language} on {len(part):,} reviews.")
        bundle = with_language(bundle, language, recipe(part), part.texts)
    return bundle


def _by_language(bundle: Bundle, corpus: Corpus) -> dict[str | None, Corpus]:
    """The commonest first, and without strays. None stands for those that it does not read."""
    languages = Classifier(bundle).score(corpus.texts).languages
    is_sure = [len(text.encode(errors="ignore")) >= SURE_FROM for text in corpus.texts]
    counts = Counter(languages[is_sure]) or Counter(languages)
    return {
        language: corpus.take(languages == language)
        for language, count in counts.most_common()
        if count >= LEAST_SHARE * counts.total()
    }


def _enough(parts: dict[str | None, Corpus]) -> dict[str, Corpus]:
    """Those that can be learned from. It tells of the rest."""
    kept = {language: part for language, part in parts.items() if language and _is_enough(part)}
    if not kept:
        require_enough(next(iter(parts.values())))
    for language, part in parts.items():
        if language is None:
            say(f"Left out {len(part):,} in other languages. --language adds one.")
        elif language not in kept:
            say(f"Left out {len(part):,} in {language}: too few, or too few at one end.")
    return kept


def _is_enough(corpus: Corpus) -> bool:
    try:
        require_enough(corpus)
    except FervorError:
        return False
    return True
