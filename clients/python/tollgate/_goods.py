"""What a player owns, has on offer, and is waiting for."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal


@dataclass(frozen=True)
class Instance:
    """One of a unique item."""

    id: str
    item: str
    properties: Mapping[str, Any]

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Instance:
        return cls(fields["instance"], fields["item"], fields.get("properties") or {})


@dataclass(frozen=True)
class Escrow:
    """What a player's orders, holds, offers, auctions and bids have set aside."""

    balances: Mapping[str, Decimal]
    items: Mapping[str, int]

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Escrow:
        balances = {currency: Decimal(amount) for currency, amount in fields["balances"].items()}
        return cls(balances, fields["items"])


@dataclass(frozen=True)
class Order:
    """An open order. `count` is what is left of it, and `until` is when it expires, in RFC 3339."""

    id: str
    side: Literal["buy", "sell"]
    item: str
    count: int
    price: Decimal
    currency: str
    until: str | None

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Order:
        return cls(
            fields["order"],
            fields["side"],
            fields["item"],
            fields["count"],
            Decimal(fields["price"]),
            fields["currency"],
            fields.get("until"),
        )


@dataclass(frozen=True)
class Delivery:
    """Goods for the game to hand over. It waits until a `delivery.confirmed` names its id."""

    id: str
    item: str
    count: int

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Delivery:
        return cls(fields["delivery"], fields["item"], fields["count"])
