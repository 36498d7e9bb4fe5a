"""Pays one action with nats-py, and hears the payout on the live subject."""

import asyncio
import json
import os
import time
import uuid

import nats
from nats.aio.client import Client


def event(kind: str, data: dict[str, object]) -> dict[str, object]:
    identity = {"id": str(uuid.uuid4()), "at": time.time()}
    return {**identity, "world": "main", "type": kind, "player": "elm", "data": data}


async def publish(client: Client, events: list[dict[str, object]]) -> None:
    # Every try has the same body, with the same ids and times, so nothing is paid twice.
    body = json.dumps(events).encode()
    for _ in range(30):
        try:
            reply = json.loads((await client.request("tollgate.publish.main", body, timeout=15)).data)
        except (nats.errors.TimeoutError, nats.errors.NoRespondersError):
            reply = {"status": 503}
        if reply.get("status") not in (429, 503):
            if "results" not in reply or any(result["status"] == "rejected" for result in reply["results"]):
                raise RuntimeError(reply)
            return
        await asyncio.sleep(1)
    raise TimeoutError("the gateway did not answer")


async def main() -> None:
    async with await nats.connect(os.environ["TOLLGATE_NATS_URL"]) as client:
        payouts = await client.subscribe("tollgate.live.main.payout.issued")
        job = event("profession.selected", {"profession": "miner"})
        swing = event("action.performed", {"action": "mine.iron_ore", "pos": {"x": 1012, "y": 40, "z": -7}})
        await publish(client, [job, swing])
        while (payout := json.loads((await payouts.next_msg(timeout=60)).data))["cause"] != swing["id"]:
            pass
        print(payout["player"], "earned", payout["data"]["net"])


asyncio.run(main())
