"""A client for Tollgate's gateway that batches, keeps order and retries safely."""

from ._answers import Derived, Failure, Job, Player, Result
from ._client import Client
from ._errors import BufferFullError, RefusedError, SpoolError, TollgateError, UnavailableError
from ._event import Event
from ._feed import Feed, FeedItem
from ._goods import Delivery, Escrow, Instance, Order

__all__ = [
    "BufferFullError",
    "Client",
    "Delivery",
    "Derived",
    "Escrow",
    "Event",
    "Failure",
    "Feed",
    "FeedItem",
    "Instance",
    "Job",
    "Order",
    "Player",
    "RefusedError",
    "Result",
    "SpoolError",
    "TollgateError",
    "UnavailableError",
]
