"""Does what each line of standard input says to the Python client, and answers with a line of JSON."""

import dataclasses
import json
import logging
import sys
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import Any

from tollgate import BufferFullError, Client, Event, Failure, Feed, RefusedError, UnavailableError

Order = dict[str, Any]


class Driver:
    def __init__(self, setup: dict[str, Any]) -> None:
        self.timeout_s = setup["timeout_ms"] / 1000
        self.failures: list[Failure] = []
        self.made: dict[str, Event] = {}
        self.feed: Feed | None = None
        self.client = Client(
            setup["url"],
            setup["token"],
            setup["world"],
            server=setup["server"],
            ca_file=setup.get("ca_file"),
            buffer_bytes=setup["buffer_bytes"],
            on_failure=self.on_failure,
        )

    def on_failure(self, failure: Failure) -> None:
        self.failures.append(failure)
        raise RuntimeError("a handler's bug must not stop the client")

    def obey(self, order: Order) -> object:
        match order["do"]:
            case "send":
                return self.send(order)
            case "publish":
                return self.publish(self.event(order))
            case "player":
                state = self.client.player(order["player"], self.timeout_s)
                return state and [str(state.balance), state.professions["miner"].rank, state.fields["name"]]
            case "goods":
                return self.goods(order["player"])
            case "reads":
                return self.reads(order)
            case "flush":
                return self.client.flush(self.timeout_s)
            case "token":
                self.client.set_token(order["token"])
            case "follow":
                self.follow(order)
            case "next":
                assert self.feed, "nothing is being followed"
                return [dataclasses.asdict(item) for item in islice(self.feed, order["count"])]
            case "close":
                self.client.close(self.timeout_s)
                return self.obey({"do": "failures"})
            case "failures":
                return [dataclasses.asdict(failure) for failure in self.failures]
            case unknown:
                raise ValueError(f"there is no order {unknown}")
        return None

    def event(self, order: Order) -> Event:
        if "again" in order:
            return self.made[order["again"]]
        if "action" in order:
            event = Event.action(order["player"], order["action"], (1.5, 64, -2))
        else:
            event = Event(order["type"], order["player"], order["data"])
        self.made[event.id] = event
        return event

    def send(self, order: Order) -> list[str]:
        taken = []
        with suppress(BufferFullError):
            for _ in range(order.get("count", 1)):
                self.client.send(event := self.event(order))
                taken.append(event.id)
        return taken

    def publish(self, event: Event) -> object:
        result = self.client.publish(event, self.timeout_s)
        types = [caused.type for caused in result.events]
        return {**dataclasses.asdict(result), "id": event.id, "events": types, "paid": str(result.paid)}

    def goods(self, player: str) -> object:
        state = self.client.player(player)
        assert state, "there is no such player"
        return {
            "items": state.items,
            "instances": [[one.id, one.item, one.properties] for one in state.instances],
            "escrow": [state.escrow.balances, state.escrow.items],
            "orders": [[*dataclasses.astuple(one)[:-1], one.until is not None] for one in state.orders],
            "deliveries": [dataclasses.astuple(one) for one in state.deliveries],
        }

    def reads(self, order: Order) -> object:
        return [
            self.client.shop(player=order["player"], page=order["page"]),
            self.client.market(page=order["page"]),
            self.client.order_book(order["item"], currency=order.get("currency")),
            self.client.auctions(item=order.get("lot"), page=order["page"]),
            self.client.group(order["id"]),
            self.client.instance(order["id"]),
            self.client.instances(order["player"], page=order["page"]),
        ]

    def follow(self, order: Order) -> None:
        if self.feed:
            self.feed.close()
        self.feed = self.client.follow(
            from_=order.get("from"), player=order.get("player"), types=order.get("types") or ()
        )


logging.disable()
driver = Driver(json.loads(sys.argv[1]))
for line in sys.stdin.buffer:
    try:
        answer = driver.obey(json.loads(line, parse_float=Decimal))
    except UnavailableError as error:
        answer = {"unavailable": str(error)}
    except RefusedError as error:
        answer = {"refused": error.reason}
    print("answer", json.dumps(answer, default=str), flush=True)
