from __future__ import annotations

import atexit
import ssl
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from urllib.parse import quote

from ._answers import Failure, Player, Result
from ._errors import RefusedError, UnavailableError
from ._event import Event
from ._http import Connection, log, retry
from ._outbox import Entry, Outbox


def _log_failure(failure: Failure) -> None:
    log.error("%s: %s: %s", failure.reason, failure.message, failure.json)


class Client:
    """One game server's link to one world. Any thread may use it.

    `on_failure` hears of every event not known to be stored. It runs on the sending thread, so it must not
    wait on this client. With `ca_file`, HTTPS trusts the certificates in that PEM file, and not the system's.
    """

    def __init__(
        self,
        url: str,
        token: str,
        world: str,
        *,
        server: str | None = None,
        ca_file: str | None = None,
        buffer_bytes: int = 32 * 1024 * 1024,
        on_failure: Callable[[Failure], None] = _log_failure,
    ) -> None:
        self._world = world
        self._server = server
        ssl_context = ssl.create_default_context(cafile=ca_file) if ca_file else None
        self._connect = partial(Connection, url, token, ssl_context)
        self._outbox = Outbox(self._connect(), buffer_bytes, on_failure)
        atexit.register(self.close)

    def send(self, event: Event) -> None:
        """Queues the event and returns at once, or raises `BufferFullError`."""
        self._queue(event)

    def publish(self, event: Event, timeout_s: float = 30) -> Result:
        """Sends the event after those already queued, and waits for what the rules make of it.

        After `UnavailableError` the event is still on its way. Publish the same one to learn its outcome.
        """
        deadline = time.monotonic() + timeout_s
        entry = self._queue(event)
        stored = self._outbox.wait(entry, timeout_s)
        if stored is None:
            raise UnavailableError(f"the event {event.id} has had no answer")
        if stored.status == "rejected":
            return stored

        # The outcome is fetched outside the queue, so that slow rules hold up no other event.
        def outcome(connection: Connection) -> Result:
            [result] = connection.post([entry.line], "?wait=true", deadline)
            if result.outcome is None:
                raise UnavailableError(f"the event {event.id} is stored, and has no outcome yet")
            return replace(result, status=stored.status)

        with closing(self._connect()) as connection:
            return retry(partial(outcome, connection), deadline)

    def player(self, player: str, timeout_s: float = 30) -> Player | None:
        """None for a player with no event yet. To count events that are still queued, `flush` first."""
        deadline = time.monotonic() + timeout_s
        path = f"/v1/worlds/{quote(self._world, safe='')}/players/{quote(player, safe='')}"
        with closing(self._connect()) as connection:
            try:
                return Player.from_json(
                    retry(partial(connection.call, "GET", path, None, deadline), deadline)
                )
            except RefusedError as error:
                if error.reason == "not_found":
                    return None
                raise

    def flush(self, timeout_s: float = 30) -> bool:
        """Waits until all that is queued now has an answer, and says whether it has."""
        return self._outbox.flush(timeout_s)

    def close(self, timeout_s: float = 30) -> None:
        """Flushes. What is left after the timeout goes to `on_failure` as `unsent`."""
        atexit.unregister(self.close)
        self._outbox.close(timeout_s)

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _queue(self, event: Event) -> Entry:
        entry = Entry(event.id, event.to_json(self._world, self._server))
        self._outbox.add(entry)
        return entry
