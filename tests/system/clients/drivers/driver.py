"""Does what each line of standard input says to the Python client, and answers with a line of JSON."""

import dataclasses
import json
import logging
import sys
from typing import Any

from tollgate import BufferFullError, Client, Event, Failure, UnavailableError

url, token, world, buffer_bytes, timeout_ms, *rest = sys.argv[1:]
ca_file = rest[0] if rest else None
timeout_s = int(timeout_ms) / 1000
failures: list[Failure] = []


def on_failure(failure: Failure) -> None:
    failures.append(failure)
    raise RuntimeError("a handler's bug must not stop the client")


logging.disable()
client = Client(
    url, token, world, server="eu-1", ca_file=ca_file, buffer_bytes=int(buffer_bytes), on_failure=on_failure
)
made: dict[str, Event] = {}


def event(order: dict[str, Any]) -> Event:
    if "again" in order:
        return made[order["again"]]
    if "action" in order:
        new = Event.action(order["player"], order["action"], (1.5, 64, -2))
    else:
        new = Event(order["type"], order["player"], order["data"])
    made[new.id] = new
    return new


def obey(order: dict[str, Any]) -> object:
    match order["do"]:
        case "send":
            client.send(sent := event(order))
            return sent.id
        case "publish":
            result = client.publish(sent := event(order), timeout_s)
            types = [caused.type for caused in result.events]
            return {**dataclasses.asdict(result), "id": sent.id, "events": types, "paid": str(result.paid)}
        case "player":
            state = client.player(order["player"], timeout_s)
            return state and [str(state.balance), state.professions["miner"].rank, state.fields["name"]]
        case "flush":
            return client.flush(timeout_s)
        case "close":
            client.close(timeout_s)
    return [dataclasses.asdict(failure) for failure in failures]


for line in sys.stdin.buffer:
    try:
        answer = obey(json.loads(line))
    except BufferFullError:
        answer = "full"
    except UnavailableError:
        answer = "unavailable"
    print(json.dumps(answer), flush=True)
