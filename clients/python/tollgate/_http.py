"""Requests to the gateway, and when to try them again."""

import json
import logging
import math
import random
import ssl
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any, TypeVar
from urllib.parse import urlsplit

from ._answers import Result
from ._errors import RefusedError, UnavailableError

T = TypeVar("T")

log = logging.getLogger("tollgate")

_REQUEST_TIMEOUT_S = 30
_FIRST_PAUSE_S = 0.05
_MAX_PAUSE_S = 2
_MAX_RETRY_AFTER_S = 300
# Less than the gateway keeps an idle connection, so that a lull is not taken for an outage.
_MAX_IDLE_S = 60


class Connection:
    """For one thread at a time. It connects when it is first used, and again after an error or a lull."""

    def __init__(self, url: str, token: str, ssl_context: ssl.SSLContext | None = None) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("the gateway's URL is not like http://host:7480")
        if not (token.isascii() and token.isprintable()):
            raise ValueError("the token holds a line end or another character that no token has")
        self._http = (
            HTTPSConnection(parts.hostname, parts.port or HTTPSConnection.default_port, context=ssl_context)
            if parts.scheme == "https"
            else HTTPConnection(parts.hostname, parts.port or HTTPConnection.default_port)
        )
        self._used_at = time.monotonic()
        self._prefix = parts.path.rstrip("/")
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/x-ndjson"}

    def close(self) -> None:
        self._http.close()

    def post(self, lines: Sequence[str], query: str = "", deadline: float = math.inf) -> list[Result]:
        answer = self.call("POST", f"/v1/events{query}", "\n".join(lines).encode(), deadline)
        with suppress(KeyError, TypeError):
            results = [Result.from_json(result) for result in answer["results"]]
            if len(results) == len(lines):
                return results
        raise UnavailableError("the answer does not have a result for each event")

    def call(self, method: str, path: str, body: bytes | None, deadline: float) -> dict[str, Any]:
        if time.monotonic() - self._used_at > _MAX_IDLE_S:
            self._http.close()
        self._used_at = time.monotonic()
        self._http.timeout = min(_REQUEST_TIMEOUT_S, max(deadline - time.monotonic(), _FIRST_PAUSE_S))
        try:
            if self._http.sock:
                self._http.sock.settimeout(self._http.timeout)
            self._http.request(method, self._prefix + path, body, self._headers)
            response = self._http.getresponse()
            status, answer = response.status, _object(response.read())
        except (OSError, HTTPException) as error:
            self._http.close()
            raise UnavailableError(f"cannot reach the gateway: {error}") from error
        is_answer = status in (HTTPStatus.OK, HTTPStatus.MULTI_STATUS, HTTPStatus.UNPROCESSABLE_ENTITY)
        if is_answer and answer:
            return answer
        message = f"the gateway answered {status}: {answer.get('detail', 'no more is known')}"
        is_busy = status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
        if is_answer or is_busy or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            asked = response.getheader("Retry-After", "")
            raise UnavailableError(message, min(int(asked) if asked.isdecimal() else 0, _MAX_RETRY_AFTER_S))
        raise RefusedError(answer.get("reason", f"http_{status}"), message)


def retry(attempt: Callable[[], T], deadline: float = math.inf, stop: threading.Event | None = None) -> T:
    """Repeats `attempt` while the gateway is unavailable, until the `time.monotonic` deadline or `stop`."""
    pause_s = _FIRST_PAUSE_S
    while True:
        try:
            return attempt()
        except UnavailableError as error:
            # The jitter keeps many game servers from coming back in step.
            wait_s = error.retry_after_s + pause_s * random.uniform(0.5, 1)
            if time.monotonic() + wait_s > deadline:
                raise
            if pause_s == _FIRST_PAUSE_S:
                log.warning("%s; trying again", error)
            if (stop or threading.Event()).wait(wait_s):
                raise
            pause_s = min(2 * pause_s, _MAX_PAUSE_S)


def _object(body: bytes) -> dict[str, Any]:
    try:
        value = json.loads(body)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
