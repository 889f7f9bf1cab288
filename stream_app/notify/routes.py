"""Which alerts go to which destination."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Literal

import msgspec
from yarl import URL

from fervor.errors import FervorError
from fervor.labels import THEMES, URGENT_KINDS
from fervor.review import brand_key
from stream_app.notify.notice import SPIKE, URGENT, Notice
from stream_app.settings import Name, Probability, Settings

Service = Literal["webhook", "slack"]
Kind = Literal["very_negative", "very_positive", "urgent", "spike"]
Period = Literal["daily", "weekly"]
Keyword = Annotated[str, msgspec.Meta(pattern=r"\S")]


class Route(msgspec.Struct, forbid_unknown_fields=True, dict=True):
    """A [[routes]] table. Routes of one `name` are one destination, with one progress."""

    to: Service
    name: Name | None = None
    url: str | None = None
    secret: str | None = None
    digest: Period | None = None
    history: bool = False
    labels: frozenset[Kind] = frozenset({"very_negative", "urgent", "spike"})
    min_probability: Probability = 0
    brands: set[str] | None = None
    themes: set[str] | None = None
    urgent: set[str] | None = None
    languages: set[str] | None = None
    keywords: Annotated[list[Keyword], msgspec.Meta(min_length=1)] | None = None

    def __post_init__(self) -> None:
        self.brands = self.brands and set(map(brand_key, self.brands))
        self.languages = self.languages and set(map(str.lower, self.languages))
        for given, known in (self.themes, THEMES), (self.urgent, URGENT_KINDS):
            if unknown := (given or set()).difference(known):
                raise ValueError(f"{min(unknown)!r} is none of {', '.join(known)}")
        if any(len(code) > 3 for code in self.languages or ()):
            raise ValueError('a language is named by its code, such as "de"')

    def select(self, notices: list[Notice], kind: str) -> list[Notice]:
        """Of notices that are all of one kind. An urgent alert comes as URGENT and as its label."""
        if kind not in self.labels:
            return []
        if self.min_probability and kind not in (SPIKE, URGENT):
            notices = [n for n in notices if n.probability >= self.min_probability]
        if self.brands is not None:
            notices = [n for n in notices if brand_key(n.brand) in self.brands]
        if self.themes is not None:
            notices = [n for n in notices if not self.themes.isdisjoint(n.themes)]
        if self.urgent is not None:
            notices = [n for n in notices if not self.urgent.isdisjoint(n.urgent)]
        if self.languages is not None:
            notices = [n for n in notices if n.language in self.languages]
        if self.keywords is not None:
            notices = [n for n in notices if self._keywords.search(_fold(n.text()))]
        return notices

    @cached_property
    def _keywords(self) -> re.Pattern[str]:
        choices = "|".join(re.escape(_fold(keyword)) for keyword in self.keywords or ())
        return re.compile(rf"(?<!\w)({choices})(?!\w)")


@dataclass
class Destination:
    """Only its name is ever shown."""

    name: str
    service: Service
    url: str = field(repr=False)
    secret: str | None = field(repr=False, default=None)
    digest: Period | None = None
    routes: list[Route] = field(repr=False, compare=False, default_factory=list)

    def select(self, notices: list[Notice], kind: str) -> list[Notice]:
        """Those that any route takes, in their order."""
        ids = {n.alert_id for route in self.routes for n in route.select(notices, kind)}
        return [notice for notice in notices if notice.alert_id in ids]

    def kinds(self) -> dict[str, bool]:
        """Those that it wants, and for each, whether it wants those from before it was added."""
        wanted = [(route.history, kind) for route in self.routes for kind in route.labels]
        return {kind: history for history, kind in sorted(wanted)}


def destinations(settings: Settings) -> list[Destination]:
    """A URL among the settings that no route uses gets the default route."""
    urls: dict[Service, str | None] = {
        "webhook": settings.webhook_url,
        "slack": settings.slack_webhook_url,
    }
    routes = [_route(number, table) for number, table in enumerate(settings.routes, 1)]
    routed = {route.to for route in routes if not route.url}
    routes += [Route(service) for service, url in urls.items() if url and service not in routed]

    found: dict[str, Destination] = {}
    for route in routes:
        name = route.name or route.to
        url = _checked(name, route.url or urls[route.to])
        secret = route.secret or settings.webhook_secret
        own = Destination(name, route.to, url, secret, route.digest)
        if (known := found.setdefault(name, own)) != own:
            raise FervorError(
                f"Two destinations are both called {name}. Give each [[routes]] table that has "
                "its own url, secret or digest a name of its own."
            )
        known.routes.append(route)
    return list(found.values())


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())


def _route(number: int, table: dict[str, object]) -> Route:
    try:
        return msgspec.convert(table, Route)
    except msgspec.ValidationError as error:
        # Its message would quote a URL that was given as `to`.
        cause = "`to` is neither" if "`$.to`" in str(error) else error
        raise FervorError(
            f'Route {number} is wrong: {cause}. A route has to = "webhook" or "slack", and may '
            f"have {', '.join(Route.__struct_fields__[1:])}. Its labels are any of "
            "very_negative, very_positive, urgent and spike."
        ) from None


def _checked(name: str, url: str | None) -> str:
    try:
        if url and (parsed := URL(url.strip())).scheme in ("http", "https") and parsed.host:
            return url.strip()
    except ValueError:
        pass
    raise FervorError(
        f"The destination {name} needs a URL that starts with https:// or http://. Set it as "
        "webhook_url or slack_webhook_url, or as the route's url."
    )
