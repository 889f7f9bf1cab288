"""TLS and SASL, as librdkafka and aiokafka want them."""

import ssl
from typing import Any

from fervor.errors import FervorError
from stream_app.settings import Settings


def uses_tls(settings: Settings) -> bool:
    return bool(settings.tls or settings.tls_ca_file or settings.tls_cert_file)


def protocol(settings: Settings) -> str:
    transport = "SSL" if uses_tls(settings) else "PLAINTEXT"
    return f"SASL_{transport}" if settings.sasl_username else transport


def tls_context(settings: Settings) -> ssl.SSLContext | None:
    """It verifies the broker's certificate and hostname."""
    if not uses_tls(settings):
        return None
    try:
        context = ssl.create_default_context(cafile=settings.tls_ca_file)
    except OSError as error:
        raise FervorError(
            f"Cannot read tls_ca_file {settings.tls_ca_file} as PEM certificates: {error}"
        ) from error
    if settings.tls_cert_file:
        try:
            # With no password at all, OpenSSL would prompt for one.
            password = settings.tls_key_password or ""
            context.load_cert_chain(settings.tls_cert_file, settings.tls_key_file, password)
        except OSError as error:
            raise FervorError(
                f"Cannot load the client certificate {settings.tls_cert_file}: {error}. Check "
                "tls_cert_file, tls_key_file and, for an encrypted key, FERVOR_TLS_KEY_PASSWORD."
            ) from error
    return context


def for_librdkafka(settings: Settings) -> dict[str, Any]:
    options: dict[str, Any] = {"security.protocol": protocol(settings)}
    system = ssl.get_default_verify_paths()  # so that all clients trust the same authorities
    if tls_context(settings):
        options |= {
            "ssl.ca.location": settings.tls_ca_file or system.cafile or system.capath,
            "ssl.certificate.location": settings.tls_cert_file,
            "ssl.key.location": settings.tls_key_file or settings.tls_cert_file,
            "ssl.key.password": settings.tls_key_password,
            "ssl.endpoint.identification.algorithm": "https",
        }
    if settings.sasl_username:
        options |= {
            "sasl.mechanism": settings.sasl_mechanism,
            "sasl.username": settings.sasl_username,
            "sasl.password": settings.sasl_password,
        }
    if settings.sasl_mechanism == "OAUTHBEARER":
        options |= {
            "sasl.oauthbearer.method": "oidc",  # which refreshes on a thread of its own
            "sasl.oauthbearer.client.id": options.pop("sasl.username", None),
            "sasl.oauthbearer.client.secret": options.pop("sasl.password", None),
            "sasl.oauthbearer.token.endpoint.url": settings.sasl_oauth_token_url,
            "sasl.oauthbearer.scope": settings.sasl_oauth_scope,
            "sasl.oauthbearer.extensions": settings.sasl_oauth_extensions,
            "https.ca.location": system.cafile or system.capath,
        }
    return {name: value for name, value in options.items() if value is not None}


def for_aiokafka(settings: Settings) -> dict[str, Any]:
    from stream_app.kafka.oauth import Tokens  # which imports aiokafka, slowly

    oauth = settings.sasl_mechanism == "OAUTHBEARER"
    return {
        "security_protocol": protocol(settings),
        "ssl_context": tls_context(settings),
        "sasl_mechanism": settings.sasl_mechanism,
        "sasl_plain_username": settings.sasl_username,
        "sasl_plain_password": settings.sasl_password,
        "sasl_oauth_token_provider": Tokens(settings) if oauth else None,
    }
