"""Lists and completes goals: the template's, and those of books that are less kind."""

from __future__ import annotations

import re
from decimal import Decimal

from player import TIMES, Player, check, check_has
from rig import PLAYER, until

# No other trial gives these.
FIRST, SECOND = "default:obsidian", "wool:white"
ODD_NAME = "a];b,\\\\ 100%s\\n\\u001b(c@red)"
ODD_RULES = f"""
loot.box.name = "Box {ODD_NAME}"
loot.box.entries.only = {{ weight = 1, rare = true, reward.items."{SECOND}" = 1 }}
loot.elsewhere.entries.only = {{ weight = 1, reward.items.kept = 1 }}
items.kept.name = "Kept by Tollgate"
shop.lucky = {{ effect = "loot", loot = "box", price = 2 }}
shop.unlucky = {{ effect = "loot", loot = "elsewhere", price = 2 }}

[goals.a_gift]
name = "{ODD_NAME}"
counts = {{ event = "xp.gained", where.profession = "crafter", sum = "amount" }}
target = 2000
reset = "daily"
reward = {{ coins = 7, items = {{ "{FIRST}" = 2, kept = 1 }}, xp.miner = 3, loot = "box" }}
"""


def form_of(player: Player) -> str:
    return str(until("the form is open", lambda: player.rig.ask("form")))


def completes_a_daily_quest(player: Player) -> None:
    rig = player.rig
    listed = player.say("/quests list", "Play 5 days in a row this week: ", " / 5 days. Reward: Supply Crate")
    assert re.search(rf"Chop 30 logs: 0 / 30\. Reward: 30 Coin, 3 {TIMES} Apple\. Resets in \d", listed)
    player.say("/quests list 2", "The page can only be 1.")
    player.say("/quests all", "Use /quests")

    before, left = player.balance(), 20 - player.state()["goals"]["daily_ore"]["count"]
    rig.ask("say", "/quests")
    check_has(form_of(player), "Mine 20 ores", f"{20 - left} / 20", "Reward: 50 Coin", "Resets in")
    # One more than it takes, which must earn no second reward.
    for _ in range(left + 1):
        rig.ask("report", "dig.default:stone_with_coal")
    for where in ("chat", "hud"):
        player.sees("Quest complete: Mine 20 ores (50 Coin)", where)
    player.outcomes()
    check(player.balance(), before + 50 + sum(Decimal(receipt["net"]) for receipt in player.receipts))
    player.say("/quests list", "Mine 20 ores: Done", "Finish 3 daily quests: 1 / 3")


def is_rewarded_for_what_happens_elsewhere(player: Player) -> None:
    rig = player.rig
    rig.change_rules(ODD_RULES)
    player.admin_sends("xp.granted", PLAYER, profession="crafter", amount="1000.5")
    until("it is counted", lambda: player.state()["goals"].get("a_gift", {}).get("count"))
    rig.ask("say", "/quests")
    form = form_of(player)
    check_has(form, r"a\]\;b\,\\ 100%s  (c@red)]", r"1\,000.50 / 2\,000", " and 2 more", "3 Miner XP]")
    assert "\x1b(c@red)" not in form

    player.admin_sends("xp.granted", PLAYER, profession="crafter", amount="1000")
    name = "a];b,\\ 100%s  (c@red)"
    for where in ("chat", "hud"):
        player.sees(f"Quest complete: {name} (", where)
        player.sees(f"2 {TIMES} Obsidian, 1 {TIMES} Kept by Tollgate", where)
        player.sees(f"Box {name}: 1 {TIMES} White Wool (rare!)", where)
    player.sees(f"You received 2 {TIMES} Obsidian", "chat")

    player.say("/shop buy unlucky", "does not sell")
    player.say("/shop buy lucky 101", "from 1 to 100.")
    player.say("/shop buy lucky 8", f"You bought 8 {TIMES} Box", "and 3 more rewards")
    holds_each_reward_once(player)


def holds_each_reward_once(player: Player) -> None:
    rig, expected = player.rig, {FIRST: 2, SECOND: 9}
    until("all has come", lambda: all(rig.ask("count", item) >= count for item, count in expected.items()))
    check(player.state()["deliveries"], [])
    check({item: rig.ask("count", item) for item in expected}, expected)


def lists_the_most_goals_and_none(player: Player) -> None:
    rig = player.rig
    goal = '{ counts.actions = ["dig.default:clay"], target = 1 }'
    rig.change_rules("\n".join(['remove = ["goals"]', *(f"goals.g_{n:03} = {goal}" for n in range(500))]))
    until("the book has them", lambda: "g_499" in player.state()["goals"])
    player.say("/quests list 50", "page 50 of 50", "G 499: 0 / 1. No reward.")
    rig.ask("say", "/quests")
    check_has(form_of(player), "page 1 of 84", "G 005", "page_2;More")
    rig.ask("submit", {"page_999": "More"}, "tollgate:quests")
    check_has(form_of(player), "page 84 of 84", "G 499", "page_83;Back")
    rig.ask("report", "dig.default:clay")
    player.sees("and 495 more rewards", "said")
    check(rig.ask("said").count("Quest complete"), 5)
    player.outcomes()

    rig.change_rules('remove = ["goals"]')
    until("the book has none", lambda: not player.state()["goals"])
    for command in ("/quests", "/quests list"):
        player.say(command, "no quests")
