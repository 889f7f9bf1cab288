"""OAuth's client-credentials grant, for aiokafka. librdkafka has its own."""

import asyncio
import base64
import re
import time
import urllib.request
from urllib.parse import urlencode, urlsplit

import msgspec
from aiokafka.abc import AbstractTokenProvider

from fervor.errors import FervorError
from stream_app.settings import Settings

LOOPBACK = {"localhost", "127.0.0.1", "::1"}


class Grant(msgspec.Struct):
    access_token: str
    expires_in: float = 0  # seconds


class Tokens(AbstractTokenProvider):
    """Asks for a new token when most of the last one's life is over."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._url = settings, settings.sasl_oauth_token_url or ""
        self._token, self._due = "", 0.0
        url = urlsplit(self._url)
        safe = url.scheme == "https" or (url.scheme == "http" and url.hostname in LOOPBACK)
        if not (safe and settings.sasl_username and not url.username):
            raise FervorError(
                "OAUTHBEARER needs an https:// address in sasl_oauth_token_url, the client's id "
                "in sasl_username, and its secret in FERVOR_SASL_PASSWORD."
            )
        if not re.fullmatch(r"(\w+=[^,]+(,|$))*", settings.sasl_oauth_extensions or ""):
            raise FervorError("Write sasl_oauth_extensions like name=value,name=value.")

    async def token(self) -> str:
        """For aiokafka, which tries again after a ConnectionError."""
        if time.monotonic() > self._due:
            try:
                await asyncio.to_thread(self.refresh)
            except FervorError as error:
                raise ConnectionError(error) from None
        return self._token

    def extensions(self) -> dict[str, str]:
        return dict(re.findall(r"(\w+)=([^,]+)", self._settings.sasl_oauth_extensions or ""))

    def refresh(self) -> None:
        settings = self._settings
        form = {"grant_type": "client_credentials"}
        if settings.sasl_oauth_scope:
            form["scope"] = settings.sasl_oauth_scope
        request = urllib.request.Request(self._url, urlencode(form).encode())
        login = base64.b64encode(f"{settings.sasl_username}:{settings.sasl_password}".encode())
        request.add_unredirected_header("Authorization", f"Basic {login.decode()}")
        try:
            with urllib.request.urlopen(request, timeout=10) as response:
                grant = msgspec.json.decode(response.read(), type=Grant, strict=False)
        except (OSError, msgspec.DecodeError) as error:
            raise FervorError(
                f"{self._url} gave the client {settings.sasl_username} no token. Check the "
                f"address, FERVOR_SASL_PASSWORD and sasl_oauth_scope. ({error})"
            ) from None
        self._token, self._due = grant.access_token, time.monotonic() + 0.8 * grant.expires_in
