"""The names that exports give their columns."""

import functools
import re
import unicodedata

# Names are compared as bare lower-case letters, so "Review Text" is reviewText is review.text.
WRAPPER = "payload|data|attributes|properties|fields|source|value|after|node|im"
OF_REVIEW = rf"(?:reviews?|{WRAPPER})*"
BY_AUTHOR = rf"(?:reviews?|reviewer|customer|user|guest|client|your|{WRAPPER})*"
TEXT = "text|txt|body|texto|texte|testo"
WORDS = (
    "review|content|comment|feedback|message|opinion|verbatim|testimonial|remark|tweet|avis"
    "|commentaire|comentario|resena|kommentar|bewertung|rezension|recensione|ulasan"
)
RATING = "rating|stars?|estrellas|sterne|etoiles|stelle|calificacion|puntuacion|valoracion"
WHEN = "date|time|timestamp|datetime|dateandtime|fecha|datum"
MADE = "created?|creation|published|publish|posted|submit|submitted|submission|reviewed|written"
FIRM = (
    "company|business|store|shop|merchant|restaurant|hotel|airline|app|place|provider|retailer"
    "|bank|insurer|firma|unternehmen|empresa|entreprise|azienda"
)
NAME = "(?:name|title)?"

# For each role, its patterns from best to worst. The last one takes any compound.
PATTERNS = {
    "text": [
        rf"{BY_AUTHOR}(?:full|original)?(?:{WORDS})?s?(?:{TEXT})s?(?:published)?"
        r"|reviews?content|texttext",
        rf"{BY_AUTHOR}(?:product|full|original)?(?:{WORDS})(?:s|es|e|content)?"
        r"|reviews?(?:description|details?)",
        rf".*(?:{TEXT}|{WORDS})s?(?:original|raw|full|html|en|english)?(?<!context)(?<!preview)"
        rf"|{OF_REVIEW}(?:description|snippet|sentence)|(?:{TEXT})(?:of|de|dela|del)(?:{WORDS})",
    ],
    "title": [
        rf".*(?:{WORDS})s?(?:title|headline|heading|header|summary|subject|titel)",
        rf"{OF_REVIEW}(?:title|headline|heading|subject|titulo|titre|titel|titolo)",
        rf"{OF_REVIEW}summary|titleof(?:the)?review",
    ],
    "rating": [
        rf"{BY_AUTHOR}(?:overall|(?:five)?star)?(?:{RATING})s?"
        r"(?:ratings?|value|given|score|outof|of|published)*",
        rf"{BY_AUTHOR}(?:overall|score|overallscore|rate|note|nota|grade|bewertung|voto)",
        rf".*(?:{RATING}|score)(?:value)?",
    ],
    "brand": [
        rf"{OF_REVIEW}(?:brand|marca|marque|marke){NAME}",
        rf"(?:{WRAPPER}|location)*(?:(?:{FIRM}){NAME}|locationname)",
        rf"(?:{WRAPPER})*(?:product|package|item|game|produkt|produit|producto|prodotto){NAME}",
        r"(?:brand|company|business|store|app|place|product)id|asin",
    ],
    "time": [
        rf"(?:unix)?{OF_REVIEW}(?:(?:{MADE})(?:at|on|{WHEN})?|(?:{WHEN})(?:{MADE}|ofreview)?)"
        r"(?:utc)?|at",
        rf".*(?:{WHEN}|{MADE}).*",
    ],
    "id": [r"(?:reviews?|recommendation)(?:id|uuid)", rf"{OF_REVIEW}(?:id|uuid)"],
    "url": [r"reviews?(?:url|link)", rf"{OF_REVIEW}(?:url|link|permalink)"],
}

# A column about someone else's words, or about many reviews.
NEVER = re.compile(
    "repl(?:y|ie)|respon[sd]|answer|developer|owner|antwort|respuesta|reponse|average|avg|total"
    "|helpful|sentiment|^num|^count|count$"
)
NEVER_TEXT = re.compile("author|name|title|headline|summary|seller|vendor|manage|admin|agent")


@functools.lru_cache(maxsize=4096)
def letters(name: str) -> str:
    """Without what stands in brackets, as in "Rating (1-5)", and without accents."""
    bare = re.sub(r"(?<=.)[(\[].*", "", unicodedata.normalize("NFKD", name))
    return re.sub("[^a-z]", "", bare.lower())


@functools.lru_cache(maxsize=4096)
def rank(name: str, role: str) -> int | None:
    """How usual `name` is for `role`: 0 is the best, and None is not at all."""
    if len(name) > 60 or NEVER.search(re.sub("[^a-z]", "", name.lower())):
        return None
    if role == "text" and NEVER_TEXT.search(letters(name)):
        return None
    matches = (re.fullmatch(pattern, letters(name)) for pattern in PATTERNS[role])
    return next((place for place, match in enumerate(matches) if match), None)


def is_usual(name: str, role: str) -> bool:
    """Whether the name alone marks a header: "Review text" does, "Great review" does not."""
    return rank(name, role) in range(len(PATTERNS[role]) - 1)


@functools.lru_cache(maxsize=1024)
def usual_roles(names: tuple[str, ...]) -> dict[str, str]:
    """The most usual of `names` for each role that has one."""
    usual = {role: [name for name in names if is_usual(name, role)] for role in PATTERNS}
    return {
        role: min(found, key=lambda name: rank(name, role) or 0)
        for role, found in usual.items()
        if found
    }
