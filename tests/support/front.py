"""A proxy that gives the embedded broker what a real one has and it lacks.

That is TLS, SASL (RFC 4616 and RFC 5802), CreateTopics, and a limit on a request's size.
"""

import asyncio
import base64
import contextlib
import hashlib
import hmac
import io
import re
import struct
import threading

from aiokafka.protocol.admin import CreateTopicsRequest_v3, CreateTopicsResponse_v3
from confluent_kafka import KafkaError

from stream_app.kafka.embedded import PRODUCE

METADATA, SASL_HANDSHAKE, API_VERSIONS, CREATE_TOPICS, SASL_AUTHENTICATE = 3, 17, 18, 19, 36
# Version 4 of CreateTopics, which allows for default replication, is laid out as 3 is.
ADDED = [(SASL_HANDSHAKE, 0, 1), (SASL_AUTHENTICATE, 0, 0), (CREATE_TOPICS, 4, 4)]
USER, PASSWORD = "fervor", "s3cret-pa55"


class Front:
    def __init__(self, broker, *, tls=None, mechanism=None, max_bytes=None, may_create=True):
        self.broker, self.mechanism = broker, mechanism
        self.max_bytes, self.may_create = max_bytes, may_create
        self.created = {}
        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(
            asyncio.start_server(self._serve, "127.0.0.1", 0, ssl=tls)
        )
        port = self._server.sockets[0].getsockname()[1]
        self.address = f"127.0.0.1:{port}"
        broker.advertise("127.0.0.1", port)
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._thread.start()

    def close(self):
        async def wind_down():
            self._server.close()
            tasks = asyncio.all_tasks() - {asyncio.current_task()}
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

        asyncio.run_coroutine_threadsafe(wind_down(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _serve(self, client, to_client):
        upstream, to_upstream = await asyncio.open_connection(*self.broker.address.split(":"))
        allowed, login = not self.mechanism, _login(self.mechanism)
        next(login)
        gone = contextlib.suppress(asyncio.IncompleteReadError, OSError, asyncio.CancelledError)
        with gone, contextlib.closing(to_client), contextlib.closing(to_upstream):
            while request := await _frame(client):
                kind, version, _, name_length = struct.unpack_from(">hhih", request)
                body = request[10 + max(name_length, 0) :]
                if kind == SASL_HANDSHAKE:
                    name = (self.mechanism or "").encode()
                    error = 0 if body[2:] == name else KafkaError.UNSUPPORTED_SASL_MECHANISM
                    answer = struct.pack(">hih", error, 1, len(name)) + name
                elif kind == SASL_AUTHENTICATE:
                    reply, allowed = login.send(body[4:])
                    error = KafkaError.SASL_AUTHENTICATION_FAILED if reply is None else 0
                    answer = struct.pack(">hhi", error, -1, len(reply or b"")) + (reply or b"")
                elif kind == API_VERSIONS and version > 2:
                    error = KafkaError.UNSUPPORTED_VERSION
                    answer = struct.pack(">hihhh", error, 1, API_VERSIONS, 0, 2)
                elif kind != API_VERSIONS and not allowed:
                    return
                elif kind == CREATE_TOPICS:
                    answer = self._create(CreateTopicsRequest_v3.decode(io.BytesIO(body)))
                else:
                    if kind == PRODUCE and self.max_bytes and len(body) > self.max_bytes:
                        self.broker.refuse(PRODUCE, [KafkaError.MSG_SIZE_TOO_LARGE])
                    to_upstream.write(_framed(request))
                    answer = _amended(kind, (await _frame(upstream))[4:])
                to_client.write(_framed(request[4:8] + answer))

    def _create(self, request):
        error = 0 if self.may_create else KafkaError.TOPIC_AUTHORIZATION_FAILED
        for name, partitions, replicas, _, config in request.create_topic_requests:
            if self.may_create:
                self.broker.create_topic(name, partitions)
                self.created[name] = (partitions, replicas, dict(config))
        results = [(topic[0], error, None) for topic in request.create_topic_requests]
        return CreateTopicsResponse_v3(0, results).encode()


async def _frame(reader):
    return await reader.readexactly(int.from_bytes(await reader.readexactly(4)))


def _framed(message):
    return len(message).to_bytes(4) + message


def _amended(kind, answer):
    if kind == METADATA:  # another cluster id, which ends every work-around, and a controller
        return re.sub(rb"mock(Cluster\w+)\0\0\0\0", b"real\\1\0\0\0\1", answer)
    if kind == API_VERSIONS:
        count = int.from_bytes(answer[2:6]) + len(ADDED)
        added = b"".join(struct.pack(">hhh", *api) for api in ADDED)
        return answer[:2] + count.to_bytes(4) + added + answer[6:]
    return answer


def _login(mechanism):
    """Takes the client's messages. Gives each reply, or None to refuse, and whether it is in."""
    first = yield
    if mechanism == "PLAIN":
        right = first.split(b"\0")[1:] == [USER.encode(), PASSWORD.encode()]
        yield (b"" if right else None), right
        return
    digest, salt = "sha" + mechanism[-3:], b"pepper"
    bare = first.split(b",", 2)[2]
    user, nonce = (part[2:] for part in bare.split(b",")[:2])
    challenge = b"r=%sserver,s=%s,i=4096" % (nonce, base64.b64encode(salt))
    final, _, proof = (yield challenge, False).rpartition(b",p=")
    said = b",".join([bare, challenge, final])
    salted = hashlib.pbkdf2_hmac(digest, PASSWORD.encode(), salt, 4096)
    key = hmac.digest(salted, b"Client Key", digest)
    signature = hmac.digest(hashlib.new(digest, key).digest(), said, digest)
    due = bytes(a ^ b for a, b in zip(key, signature, strict=True))
    right = user == USER.encode() and base64.b64decode(proof) == due
    verifier = hmac.digest(hmac.digest(salted, b"Server Key", digest), said, digest)
    yield (b"v=" + base64.b64encode(verifier) if right else None), right
