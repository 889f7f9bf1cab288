"""The bundled model's recipe: an English teacher, carried over into five languages."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from fervor.bundle import Bundle, Model
from training.bundled import lessons
from training.bundled.language import ENGLISH, Language, readings
from training.bundled.lessons import Lesson
from training.bundled.stages import Stages
from training.bundled.translating import worth_translating
from training.compact import compact
from training.corpus import Corpus, join
from training.intake import for_training, load
from training.languages import assemble
from training.network.fitting import Plan
from training.network.transfer import Teacher, transfer
from training.opinions import with_opinions
from training.recipes import default, holding_out
from training.tagging import tag_words

OTHERS = ("de", "es", "fr", "it")
SEED = 0
HELD_OUT = 0.06  # of each other language, whose reviews are scarce
TRANSLATED = ["de", "fr"] * 7  # a thousand reviews each
PARAPHRASED, SYNTHETIC, PAIRS = 100_000, 6000, 100_000  # for each other language
ENGLISH_REVIEWS, ENGLISH_SYNTHETIC = 250_000, 20_000
ENGLISH_PLAN = Plan(1, word_dropout=0.01, rate=0.0003, embedding_rate=0.05, trusted_count=3000)
OTHERS_PLAN = Plan(1, word_dropout=0.05, rate=0.001, embedding_rate=0.15, trusted_count=3000)


def build(data: Path, stage: Stages) -> Bundle:
    reviews = stage("reviews", _reviews, data)
    train, held_out = _split(reviews)
    english = train[ENGLISH]
    first = stage(
        "teacher", default.train, reviews[ENGLISH], seed=SEED, spacy_pipeline=None, network=True
    ).extractor
    teacher = stage("cuts", Teacher.of, first, english.sample(80_000, SEED))

    made_up: dict[str, list[Lesson]] = {code: [] for code in reviews}
    chosen = worth_translating(reviews[ENGLISH], SEED)
    for part, code in enumerate(TRANSLATED):
        some = chosen.take(np.arange(1000) + 1000 * part)
        made_up[code].append(stage(f"translation-{part}", lessons.translated, code, some, teacher))

    words, languages = first.vocabulary.words, {}
    known = stage("readings", readings, words)
    for code in reviews:
        texts = join([train[code], *(lesson.corpus for lesson in made_up[code])]).texts
        languages[code] = stage(f"words-{code}", Language.of, code, texts, words, known)

    models: dict[str, Model] = {}
    for codes, plan in ([ENGLISH], ENGLISH_PLAN), (OTHERS, OTHERS_PLAN):
        drafts, courses = [], []
        for code in codes:
            language, own = languages[code], train[code]
            more = made_up[code] + stage(f"lessons-{code}", _made_up, language, english, teacher)
            drafts.append(stage(f"draft-{code}", _draft, language, own, more, teacher))
            courses.append(lessons.course(language, [_real(code, own, teacher), *more]))
        networks = stage(f"network-{'-'.join(codes)}", transfer, teacher, courses, plan, _rng(""))
        drafts = [draft.with_network(*own) for draft, own in zip(drafts, networks, strict=True)]
        finished = default.finish(drafts, [held_out[code] for code in codes], SEED)
        models |= dict(zip(codes, finished, strict=True))

    models = {code: with_opinions(model, train[code]) for code, model in models.items()}
    bundle = assemble({code: (compact(model), train[code].texts) for code, model in models.items()})
    return replace(bundle, about={"recipe": "bundled", "reviews": sum(map(len, reviews.values()))})


def _reviews(data: Path) -> dict[str, Corpus]:
    files = {code: sorted(data.glob(f"other-languages/{code}_*")) for code in OTHERS}
    files = {ENGLISH: [data / "train"], **files}
    return {code: for_training(load(paths)) for code, paths in files.items()}


def _split(reviews: dict[str, Corpus]) -> tuple[dict[str, Corpus], dict[str, Corpus]]:
    """Held-out reviews are drawn to have English's shares of stars, to be calibrated alike."""
    train, held_out = {}, {}
    train[ENGLISH], held_out[ENGLISH] = holding_out.split(reviews[ENGLISH], SEED)
    for code in OTHERS:
        rng = _rng(code)
        train[code], kept = lessons.thinned(reviews[code], rng).split(HELD_OUT, SEED)
        chances = (
            np.bincount(reviews[ENGLISH].stars)[kept.stars] / np.bincount(kept.stars)[kept.stars]
        )
        held_out[code] = kept.take(rng.choice(len(kept), 2 * len(kept), p=chances / chances.sum()))
    return train, held_out


def _made_up(language: Language, english: Corpus, teacher: Teacher) -> list[Lesson]:
    rng = _rng(language.code)
    if language.code == ENGLISH:
        return [lessons.synthetic(language, ENGLISH_SYNTHETIC, teacher, rng)]
    return [
        lessons.synthetic(language, SYNTHETIC, teacher, rng),
        lessons.paraphrased(language, english, PARAPHRASED, teacher, rng),
    ]


def _real(code: str, corpus: Corpus, teacher: Teacher) -> Lesson:
    if code == ENGLISH:
        return lessons.recalled(corpus.sample(ENGLISH_REVIEWS, SEED), teacher)
    return lessons.rated(corpus, teacher)


def _draft(
    language: Language, corpus: Corpus, made_up: Sequence[Lesson], teacher: Teacher
) -> default.Draft:
    vocabulary, more = language.vocabulary, [lesson.corpus for lesson in made_up]
    if language.code == ENGLISH:
        terms = tag_words(vocabulary.words, vocabulary.encode(corpus.texts), seed=SEED)
        return default.draft(vocabulary, terms, corpus, seed=SEED)
    terms = language.terms(teacher.extractor)
    return default.draft(vocabulary, terms, corpus, seed=SEED, made_up=more, most_pairs=PAIRS)


def _rng(code: str) -> np.random.Generator:
    """One for each language, so that a stage gives the same whichever others were resumed."""
    return np.random.default_rng([SEED, *code.encode()])
