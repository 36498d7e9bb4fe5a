"""Uses the package that openapi-python-client has generated, against a running stack."""
# The package exists only while the test runs, so its types are unknown here.
# mypy: disable-error-code="import-not-found"
# ruff: noqa: ANN401

import importlib
import json
import os
import pkgutil
from decimal import Decimal
from pathlib import Path
from typing import Any

from tollgate_client import AuthenticatedClient, models
from tollgate_client.api import default

AT = "2026-01-05T10:00:00Z"
CLIENT = AuthenticatedClient(os.environ["TOLLGATE_URL"], token=os.environ["TOLLGATE_TOKEN"])


def call(route: str, *path: str, **arguments: Any) -> Any:
    """The reply as a model, which must hold all that the gateway said."""
    module = importlib.import_module(f"{default.__name__}.{route}")
    reply = module.sync_detailed(*path, client=CLIENT, **arguments)
    if hasattr(reply.parsed, "to_dict"):
        assert reply.parsed.to_dict().keys() == json.loads(reply.content).keys(), route
        assert not getattr(reply.parsed, "additional_properties", None) or route == "openapi", route
    return reply.parsed


def grant(event_id: str, amount: str, world: str = "w") -> Any:
    data = models.InCoins(amount=amount, reason="quest")
    return models.InCoinsGrantedEvent(id=event_id, world=world, at=AT, player="ash", data=data)


def check_that_no_route_is_left_out() -> None:
    paths = call("openapi")["paths"]
    operations = {operation["operationId"].lower() for path in paths.values() for operation in path.values()}
    assert {module.name.replace("_", "") for module in pkgutil.iter_modules(default.__path__)} == operations


def check_publishing() -> None:
    (created,) = call("publish", body=models.InWorldCreatedEvent(id="new", world="w", at=AT)).results
    assert (created.id, created.status) == ("new", models.Status.ACCEPTED)

    batch = call("publish", body=[grant("a", "1.5"), grant("a", "1.5"), grant("b", "2", world="nowhere")])
    assert [result.status for result in batch.results] == ["accepted", "duplicate", "rejected"]
    (rejected,) = call("publish", body=grant("c", "-1")).results
    assert rejected.reason == "invalid_value" and "amount" in rejected.message

    choice = models.InProfessionChoice(profession="miner")
    select = models.InProfessionSelectedEvent(id="d", world="w", at=AT, player="ash", data=choice)
    action = models.InAction(action="mine.iron_ore", pos=models.InPosition(x=1, z=2))
    mine = models.InActionPerformedEvent(id="e", world="w", at=AT, player="ash", data=action)
    _, mined = call("publish", body=[select, mine], wait=True).results
    (payout,) = (event for event in mined.events if isinstance(event, models.PayoutIssuedEvent))
    assert (mined.outcome, payout.cause, payout.data.profession) == (models.Outcome.APPLIED, "e", "miner")

    assert Decimal(call("player", "w", "ash").balance) == Decimal("1.5") + Decimal(payout.data.net)
    assert call("player", "w", "nobody").reason == models.ProblemReason.NOT_FOUND


def check_a_history_with_towns() -> None:
    """Each event goes through its own class, on the way in and on the way out."""
    events = []
    for line in Path("examples/two-towns.jsonl").read_text().splitlines():
        event = json.loads(line)
        name = "".join(word.title() for word in event["type"].replace("_", ".").split("."))
        events.append(getattr(models, f"In{name}Event").from_dict(event))
    results = call("publish", body=events, wait=True).results
    assert {result.status for result in results} == {"accepted"}
    caused = [event for result in results for event in result.events]
    assert not any(event.additional_properties for event in caused)
    assert not any(getattr(event.data, "additional_properties", None) for event in caused)
    assert any(isinstance(event, models.NightTalliedEvent) and event.data.town == "oak" for event in caused)


def check_the_other_routes() -> None:
    assert call("town", "frontier", "oak").nights > 0
    assert call("wealth_leaderboard", "w").entries[0].player == "ash"
    assert call("plan_reversals", "w", id="a").orders[0].event == "a"
    assert call("fork", "w", body=models.InForkRequest(into="save", through="a")).inputs == 2
    assert call("create_ticket", "w", body=models.InTicketRequest(player="ash")).ticket
    assert '"payout.issued"' in call("feed", "w", from_="start", follow=False)
    assert call("create_key", body=models.InKey(key="lobby", role=models.InRole.GAME, worlds=["w"])).token
    for route, *path in (["rules", "w"], ["professions", "w"], ["forecast", "frontier", "oak"], ["status"]):
        assert not isinstance(call(route, *path), models.Problem), route


def check_the_support_desk() -> None:
    refund = models.InOrderAction.REFUND
    order = models.InStaffOrder(id="t", action=refund, player="ash", amount="2", reason="lost")
    assert call("order", "w", body=order).status == models.OrderStatus.DONE
    assert call("approvals", "w").approvals == []


if __name__ == "__main__":
    check_that_no_route_is_left_out()
    check_publishing()
    check_a_history_with_towns()
    check_the_other_routes()
    check_the_support_desk()
