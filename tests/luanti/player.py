"""What the player does and sees, and the checks that the trials share."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from rig import PLAYER, Rig, until

LEFT, MIDDLE, RIGHT = "1", "2", "3"
TIMES = "\N{MULTIPLICATION SIGN}"


def check(found: object, expected: object) -> None:
    assert found == expected, f"found {found!r}, and expected {expected!r}"


def check_has(text: str, *parts: str) -> None:
    for part in parts:
        assert part in text, f"{part!r} is not in {text!r}"


def money(amount: Decimal | str) -> str:
    return re.sub(r"(\.\d)$", r"\g<1>0", f"{Decimal(amount).normalize():,f}")


class Player:
    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.receipts: list[dict[str, Any]] = []
        self._outcomes_seen = 0

    def take_place(self) -> None:
        until("the map is there", lambda: self.rig.ask("is_generated"))
        window = self.rig.xdotool("search", "--sync", "--onlyvisible", "--name", "Minetest|Luanti").split()[0]
        self.rig.xdotool("windowfocus", window, "mousemove", "--window", window, "160", "120")
        self.rig.ask("build")

    def hold(self, button: str, what: str, is_done: Callable[[], object]) -> None:
        """A press can come before the client has seen its target, so it is made again until it works."""

        def press() -> bool:
            self.rig.ask("aim")
            self.rig.ask("show_craft" if button == MIDDLE else "close_form")
            self.rig.xdotool("mousedown", button)
            has_worked = any(is_done() for _ in range(15))
            self.rig.xdotool("mouseup", button)
            return has_worked

        until(what, press)
        until(
            "the button is up", lambda: not any(self.rig.ask("is_pressing", key) for key in ("dig", "place"))
        )

    def dig(self, node: str | None = None) -> None:
        self.rig.ask("wield", "probe:pick")
        if node:
            self.rig.ask("put", node)
        self.hold(LEFT, f"{node} is dug", lambda: self.rig.ask("node") == "air")

    def place(self, item: str) -> None:
        self.rig.ask("wield", item)
        self.hold(RIGHT, f"{item} is placed", lambda: self.rig.ask("node") == item)

    def craft(self, grid: list[str]) -> None:
        """A middle click crafts up to ten times."""
        self.rig.ask("lay_out", grid)
        ingredient = grid[0].split()[0]
        self.hold(MIDDLE, "all is crafted", lambda: self.rig.ask("count", ingredient, "craft") == 0)

    def say(self, message: str, *expected: str) -> str:
        """The answer may be several messages, in any order and with news between them."""
        self.rig.ask("say", message)
        until(f"{message} has ended", lambda: self.rig.ask("has_command_ended"), gap_s=0)
        for words in expected:
            self.sees(words, "said")
        return str(until(f"{message} is answered", lambda: self.rig.ask("said")))

    def sees(self, words: str, where: str = "hud") -> None:
        try:
            until(f"the {where} shows {words!r}", lambda: words in self.rig.ask(where))
        except AssertionError:
            check_has(self.rig.ask(where), words)
            raise

    def outcomes(self) -> list[tuple[str, str]]:
        """Each action since the last call, with `paid` or why it was not. One more action marks the end."""
        check(self.rig.ask("report", "end", PLAYER), True)

        def fresh() -> list[dict[str, Any]] | None:
            found = [event["data"] for event in self.rig.events("payout.*")[self._outcomes_seen :]]
            return found if found and found[-1]["action"] == "end" else None

        *found, _ = until("all has been priced", fresh)
        self._outcomes_seen += len(found) + 1
        self.receipts = [data for data in found if "net" in data]
        return [(data["action"], data.get("reason", "paid")) for data in found]

    def sees_balance(self) -> None:
        self.rig.ask("forget_hud")
        self.sees(money(re.sub(r"(\.\d\d)\d+", r"\1", str(self.balance()))))

    def state(self, name: str = PLAYER) -> dict[str, Any]:
        return dict(json.loads(self.rig.get(f"/players/{name}")))

    def balance(self, name: str = PLAYER) -> Decimal:
        return Decimal(self.state(name)["balance"])

    def order_of(self, item: str) -> str:
        """The id of the last one that was paid for."""
        return str([e["cause"] for e in self.rig.events("item.purchased") if e["data"]["item"] == item][-1])

    def admin_sends(self, type_name: str, player: str, **data: object) -> str:
        """Returns the event's id."""
        event = {"id": str(time.time_ns()), "type": type_name, "at": int(time.time()), "data": data}
        self.rig.admin(
            "publish", "-", given=json.dumps({**event, "world": self.rig.economy, "player": player})
        )
        return str(event["id"])
