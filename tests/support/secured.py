"""Apache Kafka with TLS, every SASL mechanism and ACLs, and an OAuth server that it trusts."""

import base64
import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import jwt
import trustme
from confluent_kafka.admin import (
    AclBinding,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from fervor_cli.local_kafka.cluster import LocalKafka
from fervor_cli.process import free_port
from stream_app.kafka.cluster import Cluster
from stream_app.settings import Settings
from tests.support.stream import kafka_version

USER, PASSWORD = "fervor", "correct-h0rse"
TOKEN_LIFE = 8  # seconds
MODULES = "org.apache.kafka.common.security"


class OAuthServer(ThreadingHTTPServer):
    """Grants signed, short-lived tokens to the client USER, for the scope "kafka"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Grants)
        self._private = rsa.generate_private_key(65537, 2048)
        self.key = jwt.PyJWK(RSAAlgorithm.to_jwk(self._private, as_dict=True))
        self.url = f"http://127.0.0.1:{self.server_port}/token"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def key_set(self):
        key = RSAAlgorithm.to_jwk(self._private.public_key(), as_dict=True)
        return json.dumps({"keys": [key | {"kid": "1"}]})


class Grants(BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        login = base64.b64decode(self.headers["Authorization"].removeprefix("Basic ")).decode()
        asked = form == {"grant_type": ["client_credentials"], "scope": ["kafka"]}
        if not asked or login != f"{USER}:{PASSWORD}":
            return self.send_error(401)
        now = int(time.time())
        claims = {"sub": USER, "aud": "kafka", "iat": now, "exp": now + TOKEN_LIFE}
        token = jwt.encode(claims, self.server.key, "RS256", {"kid": "1"})
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"access_token": token, "expires_in": TOKEN_LIFE}).encode())

    def log_message(self, *arguments):
        pass


class SecuredKafka:
    """`kafka.address` admits anyone as a superuser. Those in `addresses` are guarded.

    SASL wants TLS and a login, MUTUAL a client certificate, and MISNAMED has a certificate for
    another host.
    """

    def __init__(self, folder):
        self.authority, self.oauth = trustme.CA(), OAuthServer()
        self.ca_file, keys = str(folder / "ca.pem"), folder / "keys.json"
        self.authority.cert_pem.write_to_path(self.ca_file)
        keys.write_text(self.oauth.key_set())
        self.addresses = {n: f"127.0.0.1:{free_port()}" for n in ("SASL", "MUTUAL", "MISNAMED")}
        sasl = "listener.name.sasl"
        properties = {
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,"
            "SASL:SASL_SSL,MUTUAL:SSL,MISNAMED:SSL",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.ca_file,
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": self._key_store(folder, "127.0.0.1"),
            "listener.name.misnamed.ssl.keystore.location": self._key_store(folder, "other.test"),
            "listener.name.mutual.ssl.client.auth": "required",
            "ssl.principal.mapping.rules": f"RULE:^.+$/{USER}/",
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
            f"{sasl}.plain.sasl.jaas.config": f"{MODULES}.plain.PlainLoginModule required "
            f'user_{USER}="{PASSWORD}";',
            **{
                f"{sasl}.scram-sha-{bits}.sasl.jaas.config": f"{MODULES}.scram.ScramLoginModule "
                "required;"
                for bits in (256, 512)
            },
            f"{sasl}.oauthbearer.sasl.jaas.config": f"{MODULES}.oauthbearer.OAuthBearerLoginModule "
            "required;",
            f"{sasl}.oauthbearer.sasl.server.callback.handler.class": f"{MODULES}.oauthbearer."
            "OAuthBearerValidatorCallbackHandler",
            # So that a connection ends with its token.
            f"{sasl}.oauthbearer.connections.max.reauth.ms": 3_600_000,
            "sasl.oauthbearer.jwks.endpoint.url": keys.as_uri(),
            "sasl.oauthbearer.expected.audience": "kafka",
            "sasl.oauthbearer.clock.skew.seconds": 1,
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS",
        }
        self.kafka = LocalKafka(
            folder,
            version=kafka_version(),
            properties=properties,
            listeners=[f"{name}://{address}" for name, address in self.addresses.items()],
            java_options=[f"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls={keys.as_uri()}"],
        )
        self.admin = Cluster(Settings(broker=self.kafka.address)).admin()

    @contextlib.contextmanager
    def running(self):
        with self.oauth, self.kafka:
            for mechanism in (ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512):
                info = ScramCredentialInfo(mechanism, 4096)
                change = UserScramCredentialUpsertion(USER, info, PASSWORD.encode())
                self.admin.alter_user_scram_credentials([change])[USER].result()
            yield self
            self.oauth.shutdown()

    def allow(self, rights):
        """Each is a kind of resource, its name, with a * for a prefix, and an operation."""
        bindings = [
            AclBinding(
                *(kind, name.rstrip("*"), "PREFIXED" if name.endswith("*") else "LITERAL"),
                *(f"User:{USER}", "*", operation, "ALLOW"),
            )
            for kind, name, operation in rights
        ]
        for done in self.admin.create_acls(bindings).values():
            done.result()
        time.sleep(0.5)  # for the broker to hear of it from the controller

    def _key_store(self, folder, host):
        path = folder / f"{host}.pem"
        issued = self.authority.issue_cert(host)
        key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None)
        pkcs8 = key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        path.write_bytes(pkcs8 + issued.cert_chain_pems[0].bytes())
        return path
