"""Plays the Luanti mod with a real client, a real game server and a real stack.

usage: python3 tests/luanti/play.py TOLLGATE
"""

from __future__ import annotations

import json
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fnmatch import fnmatchcase

import quests
from player import TIMES, Player, check, check_has, money
from rig import DEADLINE_S, EXAMPLE, PLAYER, Rig, free_udp_port, has_ended, rigged, until
from trades import trades_through_crashes

ORES = [f"default:stone_with_{ore}" for ore in ("coal", "copper", "tin", "gold", "mese")]


def at(x: int, y: int = 1) -> dict[str, int]:
    return {"x": x, "y": y, "z": 2}


def names_what_is_missing(rig: Rig) -> None:
    environment = {**rig.environment, "TOLLGATE": "/no/tollgate", "DISPLAY": ""}
    play = subprocess.run([EXAMPLE / "play"], env=environment, capture_output=True, text=True)
    check(play.returncode, 2)
    check_has(play.stderr, "/no/tollgate", "a display")

    world = rig.folder / "unready"
    shutil.copytree(EXAMPLE.parents[1] / "clients/luanti", world / "worldmods/tollgate")
    (world / "world.mt").write_text("gameid = minetest_game\n")
    local = (
        f"bind_address = 127.0.0.1\nipv6_server = false\nserver_announce = false\nport = {free_udp_port()}\n"
    )
    allowed = "secure.http_mods = tollgate\n"
    keyed = allowed + "secure.tollgate.token = x\n"
    for settings, message in [
        ("", "secure.http_mods = tollgate"),
        (allowed, "no secure.tollgate.token"),
        (keyed + "secure.tollgate.url = 127.0.0.1", "secure.tollgate.url must be like"),
        (keyed + "tollgate.url = http://127.0.0.1:1", "Rename it to secure.tollgate.url"),
        (allowed + "tollgate.token = x", "Rename it to secure.tollgate.token"),
        (keyed + "tollgate.world = luanti # ours", "tollgate.world has a comment"),
        (keyed + 'tollgate.world = "luanti', "tollgate.world has a stray quote"),
        (keyed + "secure.tollgate.token\N{NO-BREAK SPACE}= y", "secure.tollgate.token twice"),
        (keyed + "tollgate.hud = flase", "tollgate.hud must be"),
        ('secure.http_mods = "tollgate"', "no quotes"),
        (keyed + "tollgate.buffer_mib = lots", "tollgate.buffer_mib must be"),
    ]:
        (world / "conf").write_text(local + settings)
        check_has(rig.failure_of_a_server(world / "conf", world), message)


def the_template_fits_the_game(rig: Rig) -> None:
    items = rig.ask("items")
    rules = json.loads(rig.get("/rules"))["rules"]

    def makers(name: str) -> list[str]:
        if not name.startswith("group:"):
            return list(items[name].get("ingredients") or []) if name in items else []
        groups = name.removeprefix("group:").split(",")
        return [
            other for other, item in items.items() if all(g in (item.get("groups") or {}) for g in groups)
        ]

    def all_makers(name: str) -> set[str]:
        seen, waiting = set(), makers(name)
        while waiting:
            if (maker := waiting.pop()) not in seen:
                seen.add(maker)
                waiting += makers(maker)
        return seen

    for key, entry in rules["actions"].items():
        for action in [key, *entry.get("matches", [])]:
            verb, pattern = action.split(".", 1)
            names = [name for name in items if fnmatchcase(name, pattern)]
            assert names, f"the game has nothing for {action}"
            for name in names if entry.get("profession") else []:
                if verb == "craft":
                    assert makers(name) and name not in all_makers(name), f"{name} has no recipe, or a loop"
                if verb == "place":
                    check(items[name]["drops"], [name])
                    assert not {"falling_node", "attached_node"} & set(items[name]["groups"]), name
    check([name for name in rules["items"] if name not in items], [])
    rewards = [entry.get("reward", {}) for entry in rules["loot"]["supply_crate"]["entries"].values()]
    for reward in rewards + [goal["reward"] for goal in rules["goals"].values()]:
        assert all(rules["items"][name]["held_by"] == "game" for name in reward.get("items", {})), reward
    for_sale = {name for name, entry in rules["items"].items() if entry.get("buy")}
    for name, entry in rules["items"].items():
        assert not (entry.get("sell") and for_sale & all_makers(name)), (
            f"{name} is made from the shop's goods"
        )


def takes_jobs(player: Player) -> None:
    player.sees("Type /jobs to find work")
    player.say("/receipt", "not been paid")
    player.say("/jobs", "miner", "crafter")
    player.say("/jobs info miner", "10 Coin, 5 XP: dig Iron Ore, Copper Ore, Tin Ore")
    player.say("/jobs join pirate", "no job called pirate")
    player.say("/jobs join Miner", "You now work as: Miner")
    player.say("/jobs join miner", "already")
    player.say("/jobs join builder", "Builder")
    player.say("/jobs join farmer", "Leave one first")
    player.say("/jobs leave farmer", "do not have")
    player.say("/jobs list", "yours: Level 1, Apprentice")
    player.sees("Level 1")


def is_paid_for_digging(player: Player) -> None:
    player.dig("default:stone_with_diamond")
    player.sees("Coin   Diamond Ore")
    player.sees("Level 2")
    player.dig("default:stone_with_iron")
    player.dig("default:dirt")
    check([reason for _, reason in player.outcomes()], ["paid", "paid", "no_profession"])
    iron = player.receipts[1]
    until("the feed has come", lambda: "digger" in player.say("/receipt"))
    sums = f"- {money(iron['tax'])}: tax", f"= {money(iron['net'])} Coin"
    player.say("/receipt", "dig Iron Ore", "0.25: this block paid", *sums)
    player.say("/balance", f"You have {money(player.balance())} Coin.")
    player.sees_balance()


def earns_nothing_by_placing_and_digging(player: Player) -> None:
    for item in ["default:wood", "default:wood", "default:stone_with_gold"]:
        player.place(item)
        player.dig()
    player.sees("Not paid: this block was placed")
    placed = [reason for action, reason in player.outcomes() if action != "dig.default:wood"]
    check(placed, ["paid", "reused_block", "no_pay", "placed_block"])

    # Sand is dug somewhere else than where it was placed.
    player.say("/jobs leave builder", "XP is kept")
    player.say("/jobs join digger", "Digger")
    rig = player.rig
    rig.ask("place_as", "player", "default:sand", at(3, 3))
    until("the sand has landed", lambda: rig.ask("node", at(3)) == "default:sand")
    rig.ask("dig_as", "player", at(3))
    rig.ask("put", "default:sand", at(3))
    rig.ask("dig_as", "player", at(3))
    check(player.outcomes()[1:], [("dig.default:sand", "placed_block"), ("dig.default:sand", "paid")])


def pays_only_real_players_at_work(player: Player) -> None:
    rig, ore = player.rig, "default:stone_with_iron"
    for actor, x in [("machine", 4), ("nobody", 5), ("player", 9)]:
        rig.ask("put", ore, at(x))
        check(rig.ask("dig_as", actor, at(x)), x != 9)
    rig.ask("place_as", "machine", ore, at(6))
    rig.ask("set_creative", True)
    rig.ask("place_as", "player", ore, at(7))
    player.dig(ore)
    rig.ask("set_creative", False)
    for x in (6, 7):
        rig.ask("dig_as", "player", at(x))
    unpaid = [(f"{verb}.{ore}", "no_pay") for verb in ("clear", "mark", "mark", "clear")]
    check(player.outcomes(), [*unpaid, *[(f"dig.{ore}", "placed_block")] * 2])


def is_not_paid_while_idle(player: Player) -> None:
    rig = player.rig

    def dig_ore() -> str:
        player.dig("default:stone_with_iron")
        [(_, reason)] = player.outcomes()
        return reason

    rig.change_rules("payout.afk.after_s = 3")
    until("digging alone counts as idle", lambda: dig_ore() == "afk")
    rig.change_rules("payout.afk.after_s = 1800")
    pressed_at = time.monotonic()
    rig.xdotool("keydown", "a")
    until("the key is down", lambda: rig.ask("is_pressing", "left"))
    check(dig_ore(), "paid")
    assert float(player.receipts[0]["evidence"].get("idle_s", 0)) <= time.monotonic() - pressed_at
    rig.xdotool("keyup", "a")


def harvests_and_crafts(player: Player) -> None:
    for command in ["leave miner", "leave digger", "join farmer", "join crafter"]:
        player.say(f"/jobs {command}", "work as")
    player.dig("farming:wheat_7")
    player.dig("farming:wheat_8")
    player.craft(["default:steel_ingot"] * 9)
    player.craft(["default:steelblock"])
    player.craft(["default:coal_lump 10", "", "", "default:stick 10"])
    expected = [("dig.farming:wheat_7", "no_pay"), ("harvest.farming:wheat_8", "paid")]
    check(player.outcomes(), [*expected, ("craft.default:torch", "paid")])
    check(player.receipts[1]["count"], 40)
    player.say("/jobs leave crafter", "no longer")
    player.say("/jobs join miner", "Miner")


def pays_other_players(player: Player) -> None:
    player.admin_sends("coins.granted", "other", amount="1234567.000001", reason="test")
    before = player.balance()
    player.say("/pay Other 1", "Nobody called Other")
    player.say(f"/pay {PLAYER} 1", "yourself")
    player.say("/pay other 999999999999.999999", "That takes 999,999,999,999.999999 Coin")
    for amount in ["0", "-1", "1e1", "1,000", "0x1", "nan", "0.0000001", "1" * 13]:
        player.say(f"/pay other {amount}", "An amount is above zero")
    player.say("/pay other", "Use /pay")
    assert "\x1b" not in player.say("/pay \x1b(c@red)x 1", "not a player's name")
    check(player.balance(), before)
    player.say("/pay other 00.100001", "You paid other 0.100001 Coin.")
    check(player.balance(), before - Decimal("0.100001"))
    player.say("/balance other", "other has 1,234,567.100002 Coin.")
    player.say("/baltop", "1. other: 1,234,567.100002 Coin", "You are number 2 of 2.")
    player.say("/baltop 2", "The page can only be 1.")
    player.admin_sends("coins.transferred", "other", to=PLAYER, amount="60000.50")
    player.sees("other paid you 60,000.50 Coin.", "said")
    player.say("/pay other 0.5", "You paid other 0.50 Coin.")


def shops(player: Player) -> None:
    rig = player.rig
    hooks = ["title", "x]y", "silent", "broken", "gone", "late", "refunded"]
    entries = [f'shop."{hook}" = {{ effect = "hook", price = 1 }}' for hook in hooks]
    rig.change_rules("\n".join([*entries, 'items."default:mese" = { buy = 1 }']))
    player.say("/shop list", "Torch: 10 Coin (default:torch)", "A title")
    before = player.balance()
    player.say("/shop buy x]y", "does not sell")
    player.say("/shop buy default:mese", "does not sell")
    player.say("/shop buy steel Pickaxe 1001", "from 1 to 1000")
    player.say("/shop buy a Title 2", "can only be 1")
    player.say("/shop buy careless", "could be broken or silent")
    player.say("/shop buy booster 2", "for 2,000 Coin")
    assert re.search(r"level 2 booster has (1 h|\d\d min) left", player.say("/shop buy booster 1"))
    player.say("/shop buy third_slot", "for 50,000 Coin")
    player.say("/shop buy default:meselamp 99", "That takes 59,400 Coin")
    player.say("/shop buy title", "You bought 1")
    check(rig.ask("held", "titles"), 1)

    rig.ask("fill", "default:dirt 99")
    player.say("/shop buy farming:bread 3", f"You bought 3 {TIMES} Bread for 120 Coin", "Make room")
    check([delivery["count"] for delivery in player.state()["deliveries"]], [3])
    rig.ask("fill", "")
    player.sees("You received 3", "said")
    check(rig.ask("count", "farming:bread"), 3)

    rig.change_rules('currencies.coin.name = "x];\\u001b(c@red)"')

    def form_in_the_new_currency() -> str | None:
        rig.ask("say", "/shop")
        form: str = until("the shop is open", lambda: rig.ask("form"))
        return form if "@red" in form else None

    form = until("the new book is read", form_in_the_new_currency)
    check_has(rig.server_log(), "the shop hides x]y", "default:mese lacks held_by")
    check_has(form, "400 x\\]\\; (c@red)")
    [pick] = re.findall(r"400 x.*?;(buy_[^;]*);", form)[:1]
    rig.ask("submit", {pick: "Buy"})
    player.sees(f"You bought 1 {TIMES} Steel Pickaxe", "form")
    bread = re.findall(r"farming:bread\].*?;number_([^;]*);", form)[0]
    rig.ask("submit", {f"buy_{bread}": "Buy", f"number_{bread}": "2"})
    player.sees(f"You bought 2 {TIMES} Bread", "form")
    player.sees(f"You received 2 {TIMES} Bread", "said")
    check(player.balance(), before - 2000 - 50000 - 1 - 200 - 400)
    check_has(rig.ask("form").replace("\\,", ","), f"You have {money(player.balance())}")
    assert form.count("button_exit") == 1, "only Close closes the form"


def outlasts_careless_goods(player: Player) -> None:
    rig = player.rig
    for item in ["gone", "late", "refunded"]:
        player.say(f"/shop buy {item}", "is waiting")
    player.say("/shop buy late", "yet to be handed over")
    player.say("/shop buy silent", "You bought 1")
    check_has(rig.server_log(), "`deliver` of the goods silent returned nil")
    player.say("/shop buy broken", "cannot be handed over")
    order = player.order_of("broken")
    advice = player.say("/tollgate", "needs attention", f"The order {order}", "reversal.ordered")
    rig.admin(*re.findall(r"tollgate (reverse .*)", advice)[0].split())
    player.sees("was refunded", "said")
    player.say("/tollgate", "no problem")
    player.say("/shop buy broken", "cannot be handed over")
    check((rig.world / "delivered").read_text().split(), ["silent", "broken", "broken"])


def serves_other_mods(player: Player) -> None:
    rig = player.rig
    rig.ask("publish", "segment.joined", {"segment": "vip"})
    rig.ask("publish", "coins.granted", {"amount": "1", "reason": "quest"})
    rig.ask("publish", "coins.spent", {"amount": "-1", "reason": "quest"})
    rig.ask("read_player")
    expected = {"applied", "segment.entered", "forbidden", "invalid_value", "rejected", PLAYER}
    until("the API has called back", lambda: set(rig.ask("heard").split()) == expected)
    player.say("/tollgate", "2 events were rejected, the last as invalid_value")
    check(json.loads((rig.world / "tollgate-rejected.jsonl").read_text())["type"], "coins.granted")

    check(rig.ask("report", "dig.default:stone", "nobody"), "not_online")

    def key(name: str, role: str, world: str) -> str:
        return rig.admin("keys", "create", name, "--role", role, "--world", world).strip()

    for token, cause in [
        ("tg_wrong", "401"),
        (key("reader", "analyst", "luanti"), "only reads"),
        (key("elsewhere", "game", "other"), "not for the world"),
    ]:
        player.say(f"/tollgate token {token}", "the old one stays", cause)
    player.say("/balance", "You have")
    player.say(f"/tollgate token {key('brief', 'game', 'luanti')}", "in use")
    rig.admin("keys", "revoke", "brief")
    player.dig("default:stone")
    until("the admin is told", lambda: "401" in player.say("/tollgate"))
    player.say(f"/tollgate token {(rig.data / 'token').read_text().strip()}", "in use")
    check(player.outcomes(), [("dig.default:stone", "paid")])
    until("the feed is back", lambda: not rig.ask("has_problem"))


def pays_each_block_once_through_a_crash(player: Player) -> None:
    rig = player.rig
    before = player.balance()
    # This server never saves, so the sale must never be sent.
    rig.ask("give", "default:diamond")
    player.say("/sell diamond", "set aside")
    until("nothing is waiting", lambda: rig.ask("waiting") == 0)
    # The same server, started twice by mistake, must not take the running one's spool away.
    rig.failure_of_a_server(rig.data / "running.conf", rig.world)
    rig.end("tollgate", signal.SIGTERM)
    for ore in ORES:
        player.dig(ore)
    player.sees("Pay will come later")
    player.say("/pay other 1", "nothing was done")
    player.say("/tollgate token tg_unchecked", "could not be checked")
    player.say("/tollgate", "cannot reach the gateway", f"{len(ORES)} events are waiting")
    client = rig.pid("client")
    rig.end("server", signal.SIGKILL)
    check(rig.script.wait(DEADLINE_S), 2)
    assert has_ended(client)

    # As if no answer had ever come: all that the player did is sent again, and only the ores are new.
    [answered] = rig.world.glob("tollgate-spool/*/*/*.answered")
    answered.unlink()
    rig.play("--no-client")
    until("the backlog is sent", lambda: rig.ask("waiting") == 0)
    rig.admin("reverse", "--world", "luanti", player.order_of("refunded"), "--reason", "test")
    after = player.balance()
    check(rig.ask("heard"), "forbidden invalid_value")
    client_process = rig.start_client()
    check(player.outcomes(), [(f"dig.{ore}", "paid") for ore in ORES])
    check(after, before + 1 + sum(Decimal(receipt["net"]) for receipt in player.receipts))

    # The crash lost the player's inventory, so what they had bought is handed over again, for nothing.
    until("the goods are back", lambda: rig.ask("count", "default:pick_steel") == 1)
    until("so are those that did not fit", lambda: rig.ask("held", "late") == 1)
    gone, broken = player.order_of("gone"), player.order_of("broken")
    until("the admin sees both", lambda: gone in player.say("/tollgate", broken))
    player.say(f"/tollgate settle {gone}", "is settled")
    assert gone not in player.say("/tollgate", broken)
    rig.quit_client(client_process)
    until("Tollgate knows", lambda: not player.state()["connected"])
    client_process = rig.start_client()
    player.say("/shop buy Torch", f"You received 1 {TIMES} Torch")
    held = [rig.ask("count", item) for item in ("farming:bread", "default:pick_steel", "default:meselamp")]
    check([*held, *(rig.ask("held", key) for key in ("titles", "late", "refunded"))], [5, 1, 0, 1, 1, 0])
    # The crash took what `silent` gave with it.
    check((rig.world / "delivered").read_text().split(), ["silent", "broken", "broken", "silent"])
    check(player.balance(), after - 10)
    check(rig.events("item.sold"), [])
    quests.holds_each_reward_once(player)
    rig.quit_client(client_process)


def recovers_from_a_mistyped_world(player: Player) -> None:
    rig = player.rig

    def restart(world_setting: str) -> None:
        stops_all_that_it_started(rig)
        settings = rig.data / "server.conf"
        settings.write_text(re.sub(r"tollgate\.world.*", world_setting, settings.read_text()))
        rig.play()

    # While the world is wrong, the mod cannot hear of this refund.
    broken = player.order_of("broken")
    (rig.world / "tollgate-rejected.jsonl").unlink()
    restart("tollgate.world = lunati")
    until("the owner is told", lambda: "The world `lunati` does not exist" in rig.server_log())
    rig.admin("reverse", "--world", "luanti", broken, "--reason", "test")
    rig.await_player()
    player.sees("Work is not paid just now")
    player.say("/jobs", "not set up")
    player.say("/tollgate resend", "Nothing was sent", "Correct tollgate.world")
    check(rig.ask("report", "dig.default:stone_with_iron"), True)
    until("it is rejected", lambda: rig.ask("waiting") == 0)
    assert "Pay will come later" not in rig.ask("hud")

    # As it is when copied from a page.
    restart('tollgate.world\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"luanti"\N{NO-BREAK SPACE}')
    rig.await_player()
    until("the refund is known", lambda: broken not in player.say("/tollgate", "Rejected events are in"))
    rig.ask("say", "/tollgate resend")
    player.sees("queued for the world luanti", "said")
    check(player.outcomes(), [("dig.default:stone_with_iron", "paid")])
    player.say("/tollgate", "no problem")
    check(rig.ask("held", "late"), 1)


def stops_all_that_it_started(rig: Rig) -> None:
    parts = [rig.pid("tollgate"), rig.pid("server")]
    rig.script.terminate()
    check(rig.script.wait(DEADLINE_S), 0)
    assert all(map(has_ended, parts))


def main(tollgate: str) -> None:
    began = time.monotonic()

    def passed(what: str) -> None:
        print(f"{time.monotonic() - began:5.1f} s  {what.replace('_', ' ')}", flush=True)

    with rigged(tollgate) as rig:
        names_what_is_missing(rig)
        rig.play()
        the_template_fits_the_game(rig)
        # A slow machine must not make the player idle.
        rig.change_rules("payout.afk.after_s = 1800\npayout.pattern.window_s = 1800")
        rig.await_player()
        player = Player(rig)
        player.take_place()
        passed("starts")
        # Both games mostly wait, so they are played at once, until the first stops Tollgate.
        with ThreadPoolExecutor() as pool:
            trades = pool.submit(trades_through_crashes, rig)
            for trial in [
                takes_jobs,
                is_paid_for_digging,
                earns_nothing_by_placing_and_digging,
                pays_only_real_players_at_work,
                is_not_paid_while_idle,
                harvests_and_crafts,
                quests.completes_a_daily_quest,
                quests.is_rewarded_for_what_happens_elsewhere,
                quests.lists_the_most_goals_and_none,
                pays_other_players,
                shops,
                outlasts_careless_goods,
                serves_other_mods,
            ]:
                trial(player)
                passed(trial.__name__)
            trades.result()
            passed(trades_through_crashes.__name__)
        for trial in [pays_each_block_once_through_a_crash, recovers_from_a_mistyped_world]:
            trial(player)
            passed(trial.__name__)
        stops_all_that_it_started(rig)
        passed("stops")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__))
