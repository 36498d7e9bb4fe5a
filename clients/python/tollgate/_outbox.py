"""The buffer, and the thread that empties it: in order, one request at a time."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial

from ._answers import Failure, Result
from ._errors import BufferFullError, RefusedError, TollgateError, UnavailableError
from ._http import Connection, log, retry

_BATCH_EVENTS = 1000
# Under the 1 MiB at which proxies often stop.
_BATCH_BYTES = 512 * 1024


@dataclass
class Entry:
    id: str
    line: str
    is_settled: bool = False
    result: Result | None = None


class Outbox:
    def __init__(
        self, connection: Connection, most_bytes: int, on_failure: Callable[[Failure], None]
    ) -> None:
        self._connection = connection
        self._room = most_bytes
        self._batch_bytes = _BATCH_BYTES
        self._on_failure = on_failure
        self._changed = threading.Condition()
        # An entry stays here until it is answered.
        self._entries: deque[Entry] = deque()
        self._newest: Entry | None = None
        self._is_closed = False
        self._abandoned = threading.Event()
        # Keeps `close` from giving up on a batch whose answer is being handed out.
        self._settling = threading.RLock()
        threading.Thread(target=self._run, name="tollgate", daemon=True).start()

    def add(self, entry: Entry) -> None:
        with self._changed:
            if self._is_closed:
                raise TollgateError("the client is closed")
            if len(entry.line) > self._room:
                raise BufferFullError(f"the buffer is full, with {len(self._entries)} events")
            self._room -= len(entry.line)
            self._entries.append(entry)
            self._newest = entry
            self._changed.notify_all()

    def wait(self, entry: Entry, timeout_s: float) -> Result | None:
        with self._changed:
            self._changed.wait_for(lambda: entry.is_settled, timeout_s)
            return entry.result

    def flush(self, timeout_s: float) -> bool:
        newest = self._newest
        return newest is None or self.wait(newest, timeout_s) is not None

    def close(self, timeout_s: float) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        self.flush(timeout_s)
        with self._settling:
            if not self._abandoned.is_set():
                self._abandoned.set()
                self._settle([None] * len(self._entries))

    def _run(self) -> None:
        # `retry` lets an outage through only once `close` has given up.
        with closing(self._connection), suppress(UnavailableError):
            while lines := self._next_batch():
                try:
                    results = retry(partial(self._connection.post, lines), stop=self._abandoned)
                except RefusedError as error:
                    # A proxy takes less than this.
                    if error.reason == "http_413" and len(lines) > 1:
                        self._batch_bytes = sum(map(len, lines)) // 2
                        continue
                    results = [Result("rejected", error.reason, str(error))] * len(lines)
                with self._settling:
                    if self._abandoned.is_set():
                        return
                    self._settle(list(results))

    def _next_batch(self) -> list[str]:
        lines: list[str] = []
        size = 0
        with self._changed:
            self._changed.wait_for(lambda: self._entries or self._is_closed)
            for entry in self._entries:
                size += len(entry.line)
                if lines and (len(lines) == _BATCH_EVENTS or size > self._batch_bytes):
                    break
                lines.append(entry.line)
        return lines

    def _settle(self, results: list[Result | None]) -> None:
        """Gives the oldest entries their results. None is for one that will never have any."""
        with self._changed:
            settled = [(self._entries.popleft(), result) for result in results]
            self._room += sum(len(entry.line) for entry, _ in settled)
        for entry, result in settled:
            if result is None:
                message = "the client closed before this had an answer; it is safe to send it unchanged"
                self._report(Failure(entry.id, "unsent", message, entry.line))
            elif result.status == "rejected":
                self._report(Failure(entry.id, result.reason or "", result.message or "", entry.line))
        with self._changed:
            for entry, result in settled:
                entry.is_settled, entry.result = True, result
            self._changed.notify_all()

    def _report(self, failure: Failure) -> None:
        try:
            self._on_failure(failure)
        except Exception:
            log.exception("on_failure raised, for %s", failure)
