from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from ._goods import Delivery, Escrow, Instance, Order


@dataclass(frozen=True)
class Derived:
    """An event that the rules made of yours."""

    id: str
    type: str
    player: str | None
    data: Mapping[str, Any]


@dataclass(frozen=True)
class Result:
    """What became of an event. `accepted` means stored, and `outcome` says whether the rules granted it."""

    status: Literal["accepted", "duplicate", "rejected"]
    reason: str | None = None
    message: str | None = None
    outcome: Literal["applied", "skipped", "refused"] | None = None
    events: tuple[Derived, ...] = ()

    @property
    def paid(self) -> Decimal:
        """The coins that it earned, after tax."""
        payouts = (event for event in self.events if event.type == "payout.issued")
        return sum((Decimal(payout.data["net"]) for payout in payouts), Decimal(0))

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Result:
        if fields["status"] not in ("accepted", "duplicate", "rejected"):
            raise ValueError(f"{fields['status']} is not a status")
        events = tuple(
            Derived(event["id"], event["type"], event.get("player"), event.get("data", {}))
            for event in fields.get("events") or ()
        )
        return cls(
            fields["status"], fields.get("reason"), fields.get("message"), fields.get("outcome"), events
        )


@dataclass(frozen=True)
class Failure:
    """An event that was rejected, or with the reason `unsent`, one that had no answer when the client closed.

    With the reason `damaged` and no id, it is a line of the spool that is not an event.

    `json` is the line as it was sent. Sending that again is always safe; making a new event of it is not.
    """

    id: str
    reason: str
    message: str
    json: str


@dataclass(frozen=True)
class Job:
    xp: Decimal
    rank: str | None


@dataclass(frozen=True)
class Player:
    """A player's state. `fields` is all of it, as the gateway gave it."""

    balance: Decimal
    professions: Mapping[str, Job]
    fields: Mapping[str, Any]

    @property
    def items(self) -> Mapping[str, int]:
        """Counts by item, without what is in escrow."""
        return dict(self.fields["items"])

    @property
    def instances(self) -> tuple[Instance, ...]:
        """The first 200. `Client.instances` has them all."""
        return tuple(map(Instance.from_json, self.fields["instances"]))

    @property
    def escrow(self) -> Escrow:
        return Escrow.from_json(self.fields["escrow"])

    @property
    def orders(self) -> tuple[Order, ...]:
        return tuple(map(Order.from_json, self.fields["orders"]))

    @property
    def deliveries(self) -> tuple[Delivery, ...]:
        """The oldest 200."""
        return tuple(map(Delivery.from_json, self.fields["deliveries"]))

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Player:
        jobs = {name: Job(Decimal(job["xp"]), job["rank"]) for name, job in fields["professions"].items()}
        return cls(Decimal(fields["balance"]), jobs, fields)
