"""Pays one action with the Python client."""

import os

from tollgate import Client, Event

with Client(os.environ["TOLLGATE_URL"], os.environ["TOLLGATE_TOKEN"], "main") as client:
    client.send(Event("profession.selected", "hazel", {"profession": "miner"}))
    result = client.publish(Event.action("hazel", "mine.iron_ore", (212, 40, -7)))
    print("hazel earned", result.paid)
