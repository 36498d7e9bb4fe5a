from __future__ import annotations

import atexit
import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode
from weakref import WeakKeyDictionary

from ._answers import Failure, Player, Result
from ._errors import RefusedError, TollgateError, UnavailableError
from ._event import Event
from ._feed import Feed
from ._http import Connection, Gateway
from ._outbox import Outbox
from ._process import Process, this_process
from ._retry import retry
from ._spool import spool_folder


class Client:
    """One game server's link to one world. Any thread may use it, and so may a forked child.

    Events wait for their answers on disk, in the folder `spool`, or else TOLLGATE_SPOOL, or else
    `tollgate-spool`. A client first sends what earlier ones left there. `SpoolError` means that it cannot.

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
        spool: str | os.PathLike[str] | None = None,
        buffer_bytes: int = 32 * 1024 * 1024,
        on_failure: Callable[[Failure], None] | None = None,
    ) -> None:
        self._world = world
        self._server = server
        self._world_path = f"/v1/worlds/{quote(world, safe='')}"
        self._gateway = Gateway(url, token, ca_file)
        folder = spool_folder(spool, world, server)
        self._new_outbox = partial(Outbox, self._gateway, folder, buffer_bytes, on_failure)
        # By process, since a forked child has no sending thread, and must leave its parent's files alone.
        self._outboxes = {this_process(): self._new_outbox()}
        self._feeds: WeakKeyDictionary[Feed, Process] = WeakKeyDictionary()
        self._lock = threading.RLock()
        self._is_closed = False
        atexit.register(self.close)

    def send(self, event: Event) -> None:
        """Writes the event to the spool and returns at once, or raises `BufferFullError` or `SpoolError`."""
        self._outbox().add(event.id, self._line(event))

    def publish(self, event: Event, timeout_s: float = 30) -> Result:
        """Sends the event after those already queued, and waits for what the rules make of it.

        After `UnavailableError` the event is still on its way. Publish the same one to learn its outcome.
        """
        deadline = time.monotonic() + timeout_s
        line = self._line(event)
        stored = self._outbox().add_and_wait(event.id, line, timeout_s)
        if stored.status == "rejected":
            return stored

        # The outcome is fetched outside the queue, so that slow rules hold up no other event.
        def outcome(connection: Connection) -> Result:
            [result] = connection.post([line], "?wait=true", deadline)
            if result.outcome is None:
                raise UnavailableError(f"the event {event.id} is stored, and has no outcome yet")
            return replace(result, status=stored.status)

        with closing(Connection(self._gateway)) as connection:
            try:
                return retry(partial(outcome, connection), deadline)
            except RefusedError as error:
                message = f"the event {event.id} is stored, and its outcome is not known: {error}"
                raise UnavailableError(message, status=error.status) from error

    def player(self, player: str, timeout_s: float = 30) -> Player | None:
        """None for a player with no event yet. To count events that are still queued, `flush` first."""
        fields = self._read(["players", player], timeout_s)
        return None if fields is None else Player.from_json(fields)

    def shop(
        self, *, player: str | None = None, page: int = 1, timeout_s: float = 30
    ) -> dict[str, Any] | None:
        """A page of what the shop buys and sells. With `player`, the prices and limits are theirs."""
        return self._read(["shop"], timeout_s, player=player, page=page)

    def market(self, *, page: int = 1, timeout_s: float = 30) -> dict[str, Any] | None:
        """A page of the best prices, for each item and currency."""
        return self._read(["market"], timeout_s, page=page)

    def order_book(
        self, item: str, *, currency: str | None = None, timeout_s: float = 30
    ) -> dict[str, Any] | None:
        """What is wanted and offered of one item, by price."""
        return self._read(["market", item], timeout_s, currency=currency)

    def auctions(
        self, *, item: str | None = None, page: int = 1, timeout_s: float = 30
    ) -> dict[str, Any] | None:
        """A page of the open auctions, those that end soonest first."""
        return self._read(["auctions"], timeout_s, item=item, page=page)

    def group(self, group: str, *, timeout_s: float = 30) -> dict[str, Any] | None:
        """A group's bank, members and roles, or None where there is no such group."""
        return self._read(["groups", group], timeout_s)

    def instance(self, instance: str, *, timeout_s: float = 30) -> dict[str, Any] | None:
        """One of a unique item, with its holder and earlier owners, or None where there is no such one."""
        return self._read(["instances", instance], timeout_s)

    def instances(self, player: str, *, page: int = 1, timeout_s: float = 30) -> dict[str, Any] | None:
        """A page of a player's instances."""
        return self._read(["players", player, "instances"], timeout_s, page=page)

    def follow(
        self, *, from_: str | None = None, player: str | None = None, types: Iterable[str] = ()
    ) -> Feed:
        """The world's feed, from `"start"`, from after an item's `resume`, or else from now.

        For now, it waits for one try at connecting. If that fails, now is when the feed does connect.
        """
        if self._is_closed:
            raise TollgateError("the client is closed")
        filters = {} if player is None else {"player": player}
        if names := types if isinstance(types, str) else ",".join(types):
            filters["type"] = names
        feed = Feed(self._gateway, f"{self._world_path}/feed", filters, from_)
        with self._lock:
            self._feeds[feed] = this_process()
            if self._is_closed:
                feed.close()
        return feed

    def set_token(self, token: str) -> None:
        """Changes the key for every request from now on. Events that the old one held up go at once."""
        self._gateway.set_token(token)
        if outbox := self._outboxes.get(this_process()):
            outbox.hurry()

    def flush(self, timeout_s: float = 30) -> bool:
        """Waits until all that is queued now has an answer, and says whether it has."""
        outbox = self._outboxes.get(this_process())
        return outbox is None or outbox.flush(timeout_s)

    def close(self, timeout_s: float = 30) -> None:
        """Ends the feeds, and flushes until the timeout or a refusal.

        What is left stays in the spool for the next start, and `on_failure` hears of it as `unsent`.
        """
        atexit.unregister(self.close)
        with self._lock:
            self._is_closed = True
            for feed, process in list(self._feeds.items()):
                if process == this_process():
                    feed.close()
        if outbox := self._outboxes.get(this_process()):
            outbox.close(timeout_s)

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read(
        self, segments: list[str], timeout_s: float, **query: str | int | None
    ) -> dict[str, Any] | None:
        deadline = time.monotonic() + timeout_s
        path = "/".join([self._world_path, *(quote(segment, safe="") for segment in segments)])
        if given := {name: value for name, value in query.items() if value is not None}:
            path += f"?{urlencode(given)}"
        with closing(Connection(self._gateway)) as connection:
            try:
                return retry(partial(connection.call, "GET", path, None, deadline), deadline)
            except RefusedError as error:
                if error.reason == "not_found":
                    return None
                raise

    def _line(self, event: Event) -> bytes:
        return event.to_json(self._world, self._server).encode()

    def _outbox(self) -> Outbox:
        process = this_process()
        if process not in self._outboxes:
            with self._lock:
                if self._is_closed:
                    raise TollgateError("the client is closed")
                if process not in self._outboxes:
                    self._outboxes[process] = self._new_outbox()
        return self._outboxes[process]
