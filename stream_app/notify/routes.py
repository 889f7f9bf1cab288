"""Which alerts go to which destination."""

from dataclasses import dataclass, field
from typing import Literal

import msgspec
from yarl import URL

from fervor.errors import FervorError
from stream_app.notify.notice import SPIKE, Notice
from stream_app.settings import Name, Probability, Settings

Service = Literal["webhook", "slack"]
Kind = Literal["very_negative", "very_positive", "spike"]


class Route(msgspec.Struct, forbid_unknown_fields=True):
    """A [[routes]] table. Routes of one `name` are one destination, with one progress."""

    to: Service
    name: Name | None = None
    url: str | None = None
    secret: str | None = None
    brands: set[str] | None = None
    labels: frozenset[Kind] = frozenset({"very_negative", "spike"})
    min_probability: Probability = 0

    def __post_init__(self) -> None:
        self.brands = self.brands and {brand.casefold() for brand in self.brands}

    def takes(self, notice: Notice) -> bool:
        return (
            notice.kind in self.labels
            and (notice.kind == SPIKE or notice.probability >= self.min_probability)
            and (self.brands is None or (notice.brand or "").casefold() in self.brands)
        )


@dataclass
class Destination:
    """Only its name is ever shown."""

    name: str
    service: Service
    url: str = field(repr=False)
    secret: str | None = field(repr=False)
    routes: list[Route] = field(repr=False, default_factory=list)

    def take(self, notices: list[Notice]) -> dict[str, Notice]:
        """Those that any of its routes wants, by their ids."""
        return {n.alert_id: n for route in self.routes for n in notices if route.takes(n)}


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
        known = found.setdefault(name, Destination(name, route.to, url, secret))
        if (known.service, known.url, known.secret) != (route.to, url, secret):
            raise FervorError(
                f"Two destinations are both called {name}. Give each [[routes]] table that has "
                "its own url a name of its own."
            )
        known.routes.append(route)
    return list(found.values())


def _route(number: int, table: dict[str, object]) -> Route:
    try:
        return msgspec.convert(table, Route)
    except msgspec.ValidationError as error:
        # Its message would quote a URL that was given as `to`.
        cause = "`to` is neither" if "`$.to`" in str(error) else error
        raise FervorError(
            f'Route {number} is wrong: {cause}. A route has to = "webhook" or "slack", and may '
            "have name, url, secret, brands, labels (very_negative, very_positive, spike) and "
            "min_probability."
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
