"""Every setting, declared once: `web_port` is also `--web-port` and `FERVOR_WEB_PORT`.

A flag wins over a variable, and a variable over the TOML file.
"""

# ruff: noqa: RUF009 (`setting` returns a dataclasses.field)
import dataclasses
import difflib
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

import fervor
from fervor.errors import FervorError

Port = Annotated[int, Meta(ge=1, le=65535)]
Count = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(ge=1, le=3600)]
Probability = Annotated[float, Meta(ge=0, le=1)]
Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9._-]{1,200}$")]
Url = Annotated[str, Meta(pattern=r"^https?://[^\s?#]+$", max_length=200)]
Mechanism = Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"]
Level = Literal["debug", "info", "warning", "error"]

ADDRESS = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[\w.-]+):\d{1,5}")


def setting(default: Any, help: str, *, secret: bool = False, flag: bool = True) -> Any:
    """A secret is never shown, and can be read from the file that FERVOR_NAME_FILE names."""
    metadata = {"help": help, "secret": secret, "flag": flag}
    return dataclasses.field(default=default, repr=not secret, metadata=metadata)


def password(help: str) -> Any:
    """It has no flag, as other users of the machine can see a command line."""
    return setting(None, help, secret=True, flag=False)


@dataclasses.dataclass(frozen=True)
class Settings:
    broker: str = setting("127.0.0.1:9092", "Kafka's address: host:port, comma-separated.")
    tls: bool = setting(False, "Connect over TLS. Any tls_*_file setting implies it.")
    tls_ca_file: str | None = setting(None, "Authorities to trust (PEM), if not the system's.")
    tls_cert_file: str | None = setting(None, "Client certificate (PEM).")
    tls_key_file: str | None = setting(None, "The client certificate's key (PEM).")
    tls_key_password: str | None = password("Password of that key.")
    sasl_mechanism: Mechanism = setting(
        "PLAIN", "PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER."
    )
    sasl_username: str | None = setting(None, "Log in with SASL, as this user or OAuth client.")
    sasl_password: str | None = password("That user's password, or that client's secret.")
    sasl_oauth_token_url: str | None = setting(None, "Where OAUTHBEARER gets its tokens.")
    sasl_oauth_scope: str | None = setting(None, "The scope that it asks for.")
    sasl_oauth_extensions: str | None = setting(None, "For the broker, as name=value,name=value.")

    group: Name = setting("fervor", "Consumer group, and the prefix of internal topics.")
    reviews_topic: Name = setting("reviews", "Topic of incoming reviews.")
    very_negative_topic: Name = setting("alerts.very-negative", "Topic of very negative alerts.")
    very_positive_topic: Name = setting("alerts.very-positive", "Topic of very positive alerts.")
    urgent_topic: Name = setting("alerts.urgent", "Topic of alerts that need a person today.")
    spikes_topic: Name = setting("alerts.spikes", "Topic of spikes.")
    unscored_topic: Name = setting("reviews.unscored", "Topic of reviews the model cannot read.")
    dead_letter_topic: Name = setting("reviews.dead-letter", "Topic of what is no review.")
    partitions: Count = setting(8, "Partitions of each topic that Fervor creates.")
    exactly_once: bool = setting(False, "Write alerts, tallies and offsets in transactions.")
    session_timeout: Seconds = setting(10.0, "Seconds until a dead worker's share is handed on.")
    stall_timeout: Seconds = setting(30.0, "Seconds without progress until /healthz fails.")

    model: str | None = setting(None, "A model bundle's directory, if not the bundled model.")
    force_model: bool = setting(False, "Take up a new model however it does on recent reviews.")
    very_negative_threshold: Probability | None = setting(None, "Overrides the model's own.")
    very_positive_threshold: Probability | None = setting(None, "Overrides the model's own.")

    schema_registry_url: str | None = setting(
        None, "Read Avro, Protobuf and JSON Schema by this registry.", secret=True
    )
    schema_registry_username: str | None = setting(None, "Log in to the registry as this user.")
    schema_registry_password: str | None = password("That user's password.")
    schema_registry_ca_file: str | None = setting(None, "Its authorities, if not tls_ca_file's.")

    text_field: str = setting("text", "Where a message has its text, such as payload.body.")
    id_field: str = setting("id", "Where a message has the review's id.")
    title_field: str = setting("title", "Where a message has the title.")
    brand_field: str = setting("brand", "Where a message has the brand.")
    time_field: str = setting("time", "Where a message has the review's time.")
    rating_field: str = setting("rating", "Where a message has the rating.")
    url_field: str = setting("url", "Where a message has the link to the review.")
    rating_scale: Annotated[int, Meta(ge=2)] = setting(5, "The highest rating in the stream.")

    web_host: str = setting("127.0.0.1", "Address of the web server.")
    web_port: Port = setting(6066, "Port of the web server.")
    web_token: str | None = setting(None, "Token for the inbox and the API.", secret=True)
    database: str | None = setting(
        None, "Keep the inbox here: a SQLite file, or a postgresql:// URL.", secret=True
    )
    inbox_days: Count | None = setting(None, "Days until an alert leaves the inbox, if ever.")
    inbox_url: Url | None = setting(None, "Where people open the inbox, for Slack's links.")
    webhook_url: str | None = setting(None, "Post alerts here as JSON.", secret=True)
    webhook_secret: str | None = setting(None, "Key that signs those posts.", secret=True)
    slack_webhook_url: str | None = setting(None, "Post alerts to Slack.", secret=True)
    routes: tuple[dict[str, Any], ...] = setting(
        (), "Which alerts go where: [[routes]] tables.", secret=True, flag=False
    )
    log_level: Level = setting("info", "debug, info, warning or error.")

    def __post_init__(self) -> None:
        if not all(ADDRESS.fullmatch(address) for address in self.addresses):
            shown = self.broker.rpartition("@")[2]  # a URL may hold a password
            raise FervorError(
                f"The broker {shown!r} is not host:port. Write it like kafka1:9092,kafka2:9092."
            )
        if bool(self.sasl_username) != bool(self.sasl_password):
            raise FervorError(
                "A SASL login needs both sasl_username and a password, in FERVOR_SASL_PASSWORD "
                "or in the file that FERVOR_SASL_PASSWORD_FILE names."
            )
        if self.tls_key_file and not self.tls_cert_file:
            raise FervorError("tls_key_file is set, so set tls_cert_file to its certificate.")
        for name in FIELDS:
            output = name.endswith("_topic") and name != "reviews_topic"
            if output and getattr(self, name) == self.reviews_topic:
                raise FervorError(
                    f"{name} and reviews_topic are both {self.reviews_topic!r}, so the worker "
                    "would read its own output. Give each a topic of its own."
                )

    @property
    def addresses(self) -> list[str]:
        return [address.strip() for address in self.broker.split(",")]

    @property
    def page_url(self) -> str | None:
        """None where it is not known how people reach the inbox."""
        if self.inbox_url:
            return self.inbox_url.rstrip("/") + "/"
        local = self.database and self.web_host in ("127.0.0.1", "localhost")
        return f"http://{self.web_host}:{self.web_port}/" if local else None

    def load_model(self) -> "fervor.Classifier":
        return fervor.Classifier.load(
            self.model,
            very_negative_threshold=self.very_negative_threshold,
            very_positive_threshold=self.very_positive_threshold,
        )

    def environment(self) -> dict[str, str]:
        """The variables that give another process these settings."""
        values = {name: getattr(self, name) for name in FIELDS}
        return {
            variable(name): value if isinstance(value, str) else msgspec.json.encode(value).decode()
            for name, value in values.items()
            if value != FIELDS[name].default
        }


FIELDS = {field.name: field for field in dataclasses.fields(Settings)}


def variable(name: str) -> str:
    return f"FERVOR_{name.upper()}"


def load(config: str | None = None, **flags: Any) -> Settings:
    """The settings from the TOML file `config`, the environment, and flags that are not None."""
    config = config or os.environ.get("FERVOR_CONFIG")
    given = _from_file(Path(config)) if config else {}
    given |= _from_environment(os.environ)
    given |= {name: value for name, value in flags.items() if value is not None}
    return Settings(**{name: _convert(name, value) for name, value in given.items()})


def _from_file(path: Path) -> dict[str, Any]:
    try:
        given = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise FervorError(f"Cannot read the settings in {path} as TOML: {error}") from error
    for name in given.keys() - FIELDS.keys():
        near = difflib.get_close_matches(name, FIELDS, n=1)
        fix = f"Did you mean {near[0]}?" if near else "`fervor worker --help` lists the settings."
        raise FervorError(f"{path} sets {name}, which is no setting. {fix}")
    return given


def _from_environment(environment: Mapping[str, str]) -> dict[str, str]:
    given = {}
    for name, field in FIELDS.items():
        if value := environment.get(variable(name)):
            given[name] = value
        elif field.metadata["secret"] and (path := environment.get(f"{variable(name)}_FILE")):
            try:
                given[name] = Path(path).read_text("utf-8-sig").rstrip("\r\n")
            except (OSError, ValueError) as error:
                raise FervorError(f"Cannot read {variable(name)}_FILE: {error}") from error
    return given


def _convert(name: str, value: Any) -> Any:
    field = FIELDS[name]
    try:
        if isinstance(field.default, tuple) and isinstance(value, str):
            return msgspec.json.decode(value, type=field.type)
        return msgspec.convert(value, field.type, strict=False)
    except msgspec.DecodeError as error:
        shown = "as given" if field.metadata["secret"] else repr(value)
        raise FervorError(
            f"The setting {name} cannot be {shown}. {error}. ({field.metadata['help']})"
        ) from None
