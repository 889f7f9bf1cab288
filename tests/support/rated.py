"""Invented rated reviews, in any number: stock phrases whose mood follows the stars, noisily."""

import csv
import random

from training.corpus import Corpus

ENGLISH = {
    1: ["it is absolutely horrible", "the worst thing ever", "a disgusting and useless mess"],
    2: ["it is rather weak", "a bit slow and flimsy", "not very sturdy"],
    3: ["it is okay", "an average result", "fairly ordinary but usable"],
    4: ["it is good", "a nice and solid choice", "mostly pleasant to use"],
    5: ["it is truly wonderful", "the best thing ever", "a perfect and amazing gift"],
    "filler": ["we got the {} in the {} week", "my {} was with me the {} time"],
    "nouns": ["kettle", "lamp", "sofa", "ticket", "jacket", "parcel", "camera", "table", "door"],
    "ordinals": ["first", "second", "third", "last", "same", "next"],
}
FRENCH = {
    1: ["une arnaque honteuse", "service absolument lamentable", "fuyez cette catastrophe"],
    2: ["un peu décevant", "des délais assez longs", "pas très clair"],
    3: ["correct sans plus", "un résultat moyen", "rien de spécial"],
    4: ["plutôt satisfaite", "un bon conseiller", "des prix intéressants"],
    5: ["vraiment parfait", "une équipe formidable", "je recommande vivement"],
    "filler": ["nous avons assuré notre {} la {} année", "pour ma {} la {} fois"],
    "nouns": ["voiture", "maison", "moto", "famille", "santé", "cuisine", "chambre", "boutique"],
    "ordinals": ["première", "deuxième", "troisième", "dernière", "même"],
}


def invented(count, seed=0, language=ENGLISH):
    """Texts and their stars."""
    rng = random.Random(seed)
    stars = [1 + row % 5 for row in range(count)]

    def text(star):
        moods = [min(max(star + rng.choice([-1, 0, 0, 0, 1]), 1), 5) for _ in range(3)]
        phrases = [rng.choice(language[mood]) for mood in moods]
        for filler in language["filler"]:
            phrases.append(filler.format(*(rng.choice(language[k]) for k in ("nouns", "ordinals"))))
        rng.shuffle(phrases)
        return " ".join(f"{phrase.capitalize()}." for phrase in phrases)

    return [text(star) for star in stars], stars


def corpus(count, seed=0, language=ENGLISH):
    return Corpus.of(*invented(count, seed, language))


def write_csv(path, texts, ratings):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "rating"), *zip(texts, ratings, strict=True)])
    return str(path)
