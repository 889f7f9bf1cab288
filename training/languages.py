"""Models of single languages, joined into a bundle that tells each text's language by itself.

A language's profile is how often it uses each word, so a new language needs only its own texts.
Languages with no model have profiles too: a text that fits one of those best is left unscored.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fervor.bundle import UNDETERMINED, Bundle, Model, Profile
from fervor.errors import FervorError
from fervor.features import MOST_LANGUAGES
from training.vocabulary import survey

# How many words of each to list: more for those that are close to a language with a model.
_CLOSE, _DISTANT = "pt nl ca", "cs da fi fil hu id lt lv nb pl ro sh sl sv tr vi"
UNREAD = dict.fromkeys(_CLOSE.split(), 15_000) | dict.fromkeys(_DISTANT.split(), 4_000)
# Hindi in Latin letters is common among English reviews, and wordfreq has only Devanagari.
_HINDI = """
    aap ab abhi accha acha achha aur bahut bakwas bekar bhai bhi bilkul bohot chahiye diya ek gaya
    hai hain hota hua iska ka kaam kar karo karta ke kharab ki kiya ko koi kuch kya lekin liye mat
    mein mera mere mila mujhe nahi nahin nhi paisa paise pe raha rahi sab sabse sahi tha toh ye yeh
"""
PROFILE_WORDS = 25_000
MOST_TEXTS = 60_000
GENERAL_SHARE = 0.3  # of a profile; reviews of a few kinds lack many everyday words
UNACCENTED_SHARE = 0.15  # of a word's uses are taken to be typed without its accents
LEAST_NATIVENESS = 5


def assemble(languages: Mapping[str, tuple[Model, Sequence[str]]]) -> Bundle:
    """From each language's model and some of its texts. The first language takes unclear texts.

    Needs wordfreq, whose lists (CC BY-SA 4.0) stand in for the languages that have no reviews.
    """
    unread = {name: _general(name, count) for name, count in UNREAD.items()}
    unread["hi"] = dict.fromkeys(_HINDI.split(), 0.005)
    bundle = Bundle({}, {name: _profile(shares) for name, shares in unread.items()})
    for language, (model, texts) in languages.items():
        bundle = with_language(bundle, language, model, texts, _general(language, PROFILE_WORDS))
    return bundle


def with_language(
    bundle: Bundle,
    language: str,
    model: Model,
    texts: Sequence[str],
    general: Mapping[str, float] | None = None,
) -> Bundle:
    """The bundle with one more language, or with a new model and profile for one that it has.

    `general` is each word's share in the language at large; by default, as the bundle has it.
    """
    check_room(bundle, language)
    if general is None and language in bundle.profiles:
        general = _shares_of(bundle.profiles[language])
    shares: Counter[str] = Counter()
    for part, weight in (_shares_in(texts), 1 - GENERAL_SHARE), (general or {}, GENERAL_SHARE):
        shares.update({word: weight * share for word, share in part.items()})
    return replace(
        bundle,
        models=bundle.models | {language: _as_one_of_many(model, bundle, general or shares)},
        profiles=bundle.profiles | {language: _profile(shares)},
    )


def check_room(bundle: Bundle, language: str) -> None:
    if not re.fullmatch("[a-z]{2,3}", language) or language == UNDETERMINED:
        raise FervorError(f"{language!r} is no language code. Give one of ISO 639, such as pt.")
    if UNDETERMINED in bundle.models:
        raise FervorError(
            "That model does not tell languages apart, so none can be added to it. "
            "Start from the bundled model."
        )
    if len(bundle.profiles.keys() | {language}) > MOST_LANGUAGES:
        raise FervorError(f"A model knows at most {MOST_LANGUAGES} languages. Start another.")


def _as_one_of_many(model: Model, bundle: Bundle, everyday: Container[str]) -> Model:
    """With the bundle's alphabet, and no everyday word counting against its language.

    The profiles judge those better. Odd and unknown words still give away an unlisted language.
    """
    vocabulary = model.extractor.vocabulary
    nativeness = vocabulary.nativeness.copy()
    listed = np.flatnonzero([word in everyday for word in vocabulary.words[1:]])
    nativeness[listed] = np.maximum(nativeness[listed], LEAST_NATIVENESS)
    alphabet = (bundle.first if bundle.models else model).extractor.vocabulary.alphabet
    vocabulary = replace(vocabulary, alphabet=alphabet, nativeness=nativeness)
    return replace(model, extractor=replace(model.extractor, vocabulary=vocabulary))


def _shares_in(texts: Sequence[str]) -> dict[str, float]:
    sample = texts[:: len(texts) // MOST_TEXTS + 1]
    counts = {usage.spelling: usage.count for usage in survey(sample).values() if usage.is_word}
    total = sum(counts.values())
    # A word that came once may be a stray from another language.
    return {word: (count - 1) / total for word, count in counts.items() if count > 1}


def _shares_of(profile: Profile) -> dict[str, float]:
    words = profile.spellings.tobytes().decode().split("\n")
    return dict(zip(words, np.exp(profile.logs.astype(float)).tolist(), strict=True))


def _general(language: str, count: int) -> dict[str, float]:
    import wordfreq

    shares = wordfreq.get_frequency_dict(language, "small")
    return {word: shares[word] for word in list(shares)[:count]}


def _profile(shares: Mapping[str, float]) -> Profile:
    spelled: Counter[str] = Counter()
    for word, share in Counter(shares).most_common(PROFILE_WORDS):
        plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
        spelled.update({word: share * (1 - UNACCENTED_SHARE)})
        spelled.update({unicodedata.normalize("NFC", plain): share * UNACCENTED_SHARE})
    # Only those that the scanner reads as one word, as they stand.
    whole = {usage.spelling for usage in survey(list(spelled)).values() if usage.is_word}
    words = [word for word in spelled if word in whole]
    return Profile(
        spellings=np.frombuffer("\n".join(words).encode(), np.uint8),
        logs=np.log([spelled[word] for word in words]).astype(np.float16),
    )
