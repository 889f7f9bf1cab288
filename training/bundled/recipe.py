"""The bundled model's recipe: an English teacher, carried over into five languages."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from fervor.bundle import Bundle, Model, ThemeHead
from training.bundled import datasets, english
from training.bundled.datasets import Dataset
from training.bundled.language import ENGLISH, Language, readings
from training.bundled.stages import Stages
from training.bundled.translating import worth_translating
from training.compact import compact
from training.corpus import Corpus, join
from training.intake import for_training, load
from training.languages import assemble
from training.network.fitting import Plan
from training.network.synthetic import Patterns
from training.network.transfer import Student, Task, Teacher, answers, transfer
from training.opinions import with_opinions
from training.recipes import default, holding_out
from training.themes import transformer, written
from training.themes.distilling import train_heads
from training.themes.training_set import TrainingSet
from training.themes.written import written_reviews

OTHERS = ("de", "es", "fr", "it")
SEED = 0
TRANSLATED = ["de", "fr"] * 7  # a thousand reviews each
# For each language but English:
HELD_OUT, PARAPHRASED, SYNTHETIC, HARD, PAIRS = 0.06, 100_000, 6000, 4000, 100_000
ENGLISH_HARD, WRITTEN_HARD_REPEATS = 30_000, 4
OTHERS_PLAN = Plan(3, word_dropout=0.05, rate=0.0015, embedding_rate=0.15, trusted_count=3000)
# The other languages' network is a student of these, as one alone is noisier than their mean.
ENSEMBLE = [
    Plan(1, 0.1, 0.002, 0.15, 3000),
    Plan(1, 0.1, 0.001, 0.25, 1000),
    Plan(1, 0.05, 0.003, 0.15, 3000),
]


def build(data: Path, stage: Stages) -> Bundle:
    reviews = stage("reviews", _reviews, data)
    train, held_out = _split(reviews)
    first = stage(
        "teacher", default.train, reviews[ENGLISH], seed=SEED, spacy_pipeline=None, network=True
    )
    sample = train[ENGLISH].sample(80_000, SEED)
    teacher = stage("cuts", Teacher.of, first.extractor, sample)
    made_up = _translations(reviews[ENGLISH], teacher, stage)

    language, draft = _english(train[ENGLISH], teacher, stage)
    languages, drafts = {ENGLISH: language}, {ENGLISH: draft}
    teacher = stage("cuts-en", Teacher.of, draft.extractor, sample)
    known, tasks = (language.vocabulary.words, language.readings), []
    for code in OTHERS:
        own, more = train[code], made_up[code]
        texts = join([own, written_reviews(code)[0], *(each.corpus for each in more)]).texts
        language = languages[code] = stage(f"words-{code}", Language.of, code, texts, *known)
        more += stage(f"made-up-{code}", _made_up, language, train[ENGLISH], teacher)
        drafts[code] = stage(f"draft-{code}", _draft, language, own, more, teacher)
        tasks.append(stage(f"task-{code}", _task, language, own, drafts[code], more, teacher))
    for code, network in zip(OTHERS, _other_networks(tasks, teacher, stage), strict=True):
        drafts[code] = drafts[code].with_network(*network)
    heads = _theme_heads(languages, data, stage)

    models: dict[str, Model] = {}
    for codes in [ENGLISH], OTHERS:
        finished = default.finish([drafts[c] for c in codes], [held_out[c] for c in codes], SEED)
        for code, model in zip(codes, finished, strict=True):
            models[code] = compact(with_opinions(replace(model, themes=heads[code]), train[code]))
    bundle = assemble({code: (model, train[code].texts) for code, model in models.items()})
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
        train[code], kept = datasets.thinned(reviews[code], rng).split(HELD_OUT, SEED)
        wanted, found = (np.bincount(each.stars)[kept.stars] for each in (reviews[ENGLISH], kept))
        chances = wanted / found
        held_out[code] = kept.take(rng.choice(len(kept), 2 * len(kept), p=chances / chances.sum()))
    return train, held_out


def _translations(corpus: Corpus, teacher: Teacher, stage: Stages) -> dict[str, list[Dataset]]:
    found: dict[str, list[Dataset]] = {code: [] for code in OTHERS}
    chosen = worth_translating(corpus, SEED)
    for part, code in enumerate(TRANSLATED):
        some = chosen.take(np.arange(1000) + 1000 * part)
        found[code].append(stage(f"translation-{part}", datasets.translated, code, some, teacher))
    return found


def _english(corpus: Corpus, teacher: Teacher, stage: Stages) -> tuple[Language, default.Draft]:
    """It has more words than the teacher: those that the themes' examples need."""
    words = teacher.extractor.vocabulary.words
    known = stage("readings", readings, words)
    language = stage("words-en", Language.of, ENGLISH, corpus.texts, words, known)
    draft = stage("draft-en", default.tagged_draft, language.vocabulary, corpus, SEED)
    pretrained = stage("embeddings-en", english.embeddings, language, corpus)
    members = [
        stage(f"member-{at}", english.member, language, corpus, pretrained, width, _rng(f"en{at}"))
        for at, width in enumerate(english.WIDTHS)
    ]
    hard = stage("hard-en", _hard_kinds, language, corpus, draft, ENGLISH_HARD, _rng(ENGLISH))
    hard += [written_reviews(written.HARD)[0]] * WRITTEN_HARD_REPEATS
    rng = _rng("student")
    [network] = stage("network-en", english.student, language, corpus, hard, members, teacher, rng)
    return language, draft.with_network(*network)


def _hard_kinds(
    language: Language, corpus: Corpus, draft: default.Draft, count: int, rng: np.random.Generator
) -> list[Corpus]:
    """Negation, calm reports and the like, from patterns; bare facts; and written reviews."""
    made_up = Patterns(ENGLISH, rng).reviews(count)
    if language.code != ENGLISH:
        made_up = replace(made_up, texts=language.paraphrase(made_up.texts))
    own = Patterns(language.code, rng)
    sarcasm = [own.sarcasm(count // 4, corpus), own.sincerity(count // 8, corpus)]
    plain = datasets.plain_sentences(corpus, draft, count * 2 // 3, rng)
    return [made_up, *sarcasm, plain, written_reviews(language.code)[0]]


def _made_up(language: Language, corpus: Corpus, teacher: Teacher) -> list[Dataset]:
    rng = _rng(language.code)
    patterns = datasets.rated(Patterns(language.code, rng).reviews(SYNTHETIC), teacher)
    return [
        patterns._replace(targets=np.nan * patterns.targets),  # left to the ensemble
        datasets.paraphrased(language, corpus, PARAPHRASED, teacher, rng),
    ]


def _draft(
    language: Language, corpus: Corpus, made_up: Sequence[Dataset], teacher: Teacher
) -> default.Draft:
    terms, more = language.terms(teacher.extractor), [dataset.corpus for dataset in made_up]
    return default.draft(
        language.vocabulary, terms, corpus, seed=SEED, made_up=more, most_pairs=PAIRS
    )


def _task(
    language: Language,
    corpus: Corpus,
    draft: default.Draft,
    made_up: Sequence[Dataset],
    teacher: Teacher,
) -> Task:
    rng = _rng(language.code)
    hard = _hard_kinds(language, corpus, draft, HARD, rng)
    real = datasets.with_made_up(datasets.rated(corpus, teacher), hard, rng)
    return datasets.task(language, [real, *made_up])


def _other_networks(tasks: list[Task], teacher: Teacher, stage: Stages) -> list[Student]:
    said = [
        stage(f"ensemble-{at}", answers, teacher, tasks, plan, _rng(str(at)))
        for at, plan in enumerate(ENSEMBLE)
    ]
    each = zip(tasks, *said, strict=True)
    tasks = [datasets.settled(task, np.mean(own, axis=0), share=0.5) for task, *own in each]
    return stage("network-others", transfer, teacher, tasks, OTHERS_PLAN, _rng(""))


def _theme_heads(languages: dict[str, Language], data: Path, stage: Stages) -> dict[str, ThemeHead]:
    reviews, rng = stage("theme-labels", TrainingSet, data, _rng("labels")), _rng("transformer")
    tuned = stage("transformer", transformer.fine_tune, *reviews.english(rng), rng)
    ask = partial(transformer.predict, tuned)
    return stage("themes", train_heads, languages, reviews, ask, _rng(""))


def _rng(name: str) -> np.random.Generator:
    """One for each use, so that a stage gives the same whichever others were resumed."""
    return np.random.default_rng([SEED, *name.encode()])
