"""A client for Tollgate's gateway that batches, keeps order and retries safely."""

from ._answers import Derived, Failure, Job, Player, Result
from ._client import Client
from ._errors import BufferFullError, RefusedError, TollgateError, UnavailableError
from ._event import Event

__all__ = [
    "BufferFullError",
    "Client",
    "Derived",
    "Event",
    "Failure",
    "Job",
    "Player",
    "RefusedError",
    "Result",
    "TollgateError",
    "UnavailableError",
]
