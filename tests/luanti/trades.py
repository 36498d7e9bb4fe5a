"""Sells, buys and trades on a second game server, which saves often and is killed at the worst moments.

The player has a real client. Their partner, `other`, plays elsewhere, and the test sends their events.
"""

from __future__ import annotations

import re
from collections import Counter
from decimal import Decimal

from player import TIMES, Player, check
from rig import DEADLINE_S, PLAYER, Rig, until

COAL, IRON, GOLD = "default:coal_lump", "default:iron_lump", "default:gold_lump"
BREAD, TORCH, PICK, DIRT = "farming:bread", "default:torch", "default:pick_steel", "default:dirt"
WORN_PICK = f"{PICK} 1 500"
NAMED_COAL = f'{COAL} 7 0 "\\u0001description\\u0002Mine\\u0003"'
AT_FIRST = Counter({COAL: 47, IRON: 10, GOLD: 5, PICK: 1})
RULES = f"""
market.fee = 0.1
items."{BREAD}".stock = 150
items."{TORCH}".limit = 4
items."probe:old_apple".held_by = "game"
"""


class Trader(Player):
    def start(self) -> None:
        self.rig.start_server()
        self.client = self.rig.start_client()

    def stop(self) -> None:
        for process in (self.client, self.rig.script):
            process.kill()
            process.wait(DEADLINE_S)

    def crashes(self, message: str, at_words: str | None) -> None:
        """Kills the server in the step in which it says those words, or else spools the request."""
        until("nothing is waiting", lambda: self.rig.ask("waiting") == 0)
        self.rig.ask("halt_at", *filter(None, [at_words]))
        self.rig.ask("say", message)
        halted = self.rig.world / "halted"
        until(f"the server has halted after {message}", halted.exists)
        self.stop()
        halted.unlink()

    def await_save(self) -> None:
        now, meta = self.rig.ask("game_time"), self.rig.world / "env_meta.txt"
        until("there is a save", meta.exists)
        until("the world is saved", lambda: int(re.findall(r"game_time = (\d+)", meta.read_text())[0]) > now)

    def comes_to_hold(self, item: str, count: int) -> None:
        until("no request is open", lambda: not self.rig.ask("has_hand_ins"))
        until(f"the player has {count} {item}", lambda: self.rig.ask("count", item) >= count)
        check(self.rig.ask("count", item), count)


def hands_in_only_plain_goods(player: Trader) -> None:
    rig = player.rig
    player.say("/sell", "Coal Lump: 2 Coin")
    player.say("/sell hand", "worn, named or written on")
    player.say("/market sell steel pickaxe 1 5", "you have 0", "What is worn")
    player.say("/sell coal lump 41", "you have 40", "What is worn")
    player.say("/sell steel pickaxe", "does not buy")
    player.say("/sell dirt", "not traded here")
    player.say("/sell coal_lump 0", "The count is from 1")
    player.say("/market buy coal_lump 1 -2", "An amount is above zero")
    player.say("/trade offer other 1,000", "no commas")
    player.say("/trade offer other 6 iron lump, 5 iron lump", f"That takes 11 {TIMES} Iron Lump")
    player.say("/trade offer other 3 default:apple, 3 probe:old_apple", f"That takes 6 {TIMES} Apple")
    player.say("/trade offer other 1 iron lump for 1, 500", "one amount of coins")
    player.say("/trade offer other 1 iron lump for ,", "An offer is like")
    player.say("/trade accept 123456", "no open offer")
    rig.ask("set_creative", True)
    player.say("/sell coal_lump", "creative mode")
    rig.ask("set_creative", False)
    check([rig.ask("count", item) for item in AT_FIRST], list(AT_FIRST.values()))


def is_paid_once_for_a_sale(player: Trader) -> None:
    before = player.balance()
    player.crashes("/sell coal lump 10", "You sold 10")
    check(player.balance(), before + 20)
    player.start()
    player.sees(f"You sold 10 {TIMES} Coal Lump for 20 Coin", "said")
    player.comes_to_hold(COAL, 37)
    check(player.balance(), before + 20)


def trades_on_the_market(player: Trader) -> None:
    before = player.balance()
    player.admin_sends("order.placed", "other", side="buy", item=IRON, count=3, price="10")
    player.say("/market", "Iron Lump: wanted for up to 10 Coin")
    player.crashes("/market sell iron lump 8 9", None)
    check(player.balance(), before)
    player.start()
    player.sees(f"You sold 3 {TIMES} Iron Lump at 10 Coin each, less a fee of 3", "said")
    player.say("/market iron lump", "For sale: 5 at 9 Coin", "Wanted: none", "Last sold for 10 Coin")
    player.admin_sends("order.placed", "other", side="buy", item=IRON, count=2, price="9")
    player.sees(f"sold 2 {TIMES} Iron Lump at 9 Coin each. 3 to go", "said")
    player.sees_balance()
    player.say("/market buy iron lump 1 9", "your own order")
    [code] = re.findall(r"(\w+) to sell 3", player.say("/market orders"))
    player.say(f"/market cancel {code}", "was cancelled", f"You received 3 {TIMES} Iron Lump")
    player.say("/market buy bread 2 1.5", "is open")
    player.say("/balance", "Another 3 Coin is in open orders")
    player.sees_balance()
    check(player.balance(), before + 27 + Decimal("16.2") - 3)


def gets_refused_goods_back_once(player: Trader) -> None:
    player.crashes("/trade offer Nobody 4 gold lump", "You have your goods back")
    # These come while the player is away.
    player.admin_sends("order.placed", "other", side="sell", item=BREAD, count=2, price="1")
    lots = {
        "give": [{"item": TORCH, "amount": "6"}],
        "want": [{"item": GOLD, "amount": "2"}, {"amount": "7"}],
    }
    player.admin_sends("trade.offered", "other", to=PLAYER, **lots)
    player.start()
    player.sees("Nobody called Nobody", "said")
    player.sees("You have 1 offer to answer", "said")
    player.comes_to_hold(GOLD, 5)
    player.comes_to_hold(BREAD, 2)


def swaps_with_another_player(player: Trader) -> None:
    before = player.balance()
    offer = player.say("/trade", f"other offers you 6 {TIMES} Torch for 2 {TIMES} Gold Lump, 7 Coin")
    player.say(re.findall(r"/trade accept \w+", offer)[0], "set aside")
    player.say("/trade offer other 5 coal lump, 1 for 30", "You offer other 5")
    player.sees("from other was accepted", "chat")
    player.comes_to_hold(TORCH, 6)
    player.admin_sends("trade.accepted", "other", offer=player.state()["offers"][0]["offer"])
    player.sees("to other was accepted", "said")
    player.sees_balance()
    player.admin_sends("trade.offered", "other", to=PLAYER, want=[{"amount": "1000"}])
    player.sees("other offers you nothing for 1,000 Coin", "said")
    player.say(re.findall(r"/trade decline \w+", player.rig.ask("said"))[-1], "from other was")
    check(player.balance(), before - 7 - 1 + 30)


def is_not_blamed_for_the_others_refusal(player: Trader) -> None:
    rig = player.rig
    # All that they have, which leaves nothing for the fee.
    give = [{"amount": str(player.balance("other"))}]
    offer = player.admin_sends("trade.offered", "other", to=PLAYER, give=give)
    [accept] = re.findall(r"/trade accept \w+", player.say("/trade", "other offers you"))[:1]
    rig.change_rules("payout.transfers.fee = 0.1")
    player.say(accept, "other has too little")
    rig.change_rules("payout.transfers = { fee = 0, daily_limit.coin = 1 }")
    player.say(accept, "One of you would give more than the 1 Coin")
    player.admin_sends("trade.declined", "other", offer=offer)


def waits_for_room(player: Trader) -> None:
    rig, before = player.rig, player.balance()
    player.say("/shop list", "Bread, 150 left", "Torch, 4 more for you", f"with 1 {TIMES} Steel Pickaxe, 20")
    player.say("/shop buy torch 5", "You can buy 4 more")
    rig.ask("swap_at", "set aside", "", f"{DIRT} 99")
    player.say("/trade offer Nobody 3 gold lump", "Make room to get your goods back")
    player.say("/shop buy meselamp", "Make room")
    rig.admin("reverse", "--world", rig.economy, player.order_of("default:meselamp"), "--reason", "test")
    player.sees("undone by an admin", "said")
    player.say("/shop buy bread 100", "Make room")
    check(rig.ask("count", BREAD), 99)
    player.say("/shop buy bread 51", "The shop has 50 left")
    player.await_save()

    # The pickaxe finds no room, and the torches join their stack in the last step before the crash.
    player.crashes("/shop buy miners kit", "You received 20")
    player.start()
    player.sees(f"You received 20 {TIMES} Torch", "said")
    rig.ask("swap", DIRT, "")
    player.comes_to_hold(BREAD, 102)
    player.comes_to_hold(PICK, 2)
    check(player.balance(), before - 4000 - 550)


def repays_goods_after_a_reversal(player: Trader) -> None:
    rig = player.rig
    player.say("/shop buy torch", "You received 1")
    rig.admin("reverse", "--world", rig.economy, player.order_of(TORCH), "--reason", "test")
    player.say("/shop buy torch 3", f"1 {TIMES} Torch went to make up", f"You received 2 {TIMES} Torch")
    player.comes_to_hold(TORCH, 29)


def gets_nothing_again_once_removed(player: Trader) -> None:
    rig = player.rig
    player.await_save()
    rig.quit_client(player.client)
    check(rig.ask("remove_player"), True)
    player.client = rig.start_client()
    # Whatever came again would come before this.
    player.say("/shop buy bread", f"You received 1 {TIMES} Bread")
    check([rig.ask("count", item) for item in (BREAD, TORCH, PICK)], [1, 0, 0])


def goods_out_of_tollgate(player: Player) -> Counter[str]:
    """What the ledger says that the game has gained, for the player."""
    gained: Counter[str] = Counter()
    for event in player.rig.events("goods.moved,delivery.closed"):
        data = event["data"]
        if data["reason"] == "delivered" and event["player"] == PLAYER:
            gained[data["item"]] += data["count"]
        elif data["reason"] == "handed_in" and data["to"]["owner"] == PLAYER:
            gained[data["item"]] -= data["count"]
    return gained


def trades_through_crashes(first: Rig) -> None:
    rig = first.with_another_world("trades", "server_map_save_interval = 0.2\n")
    rig.change_rules(RULES)
    player = Trader(rig)
    for name in (PLAYER, "other"):
        player.admin_sends("coins.granted", name, amount="6000", reason="test")
    player.start()
    for stack in [WORN_PICK, f"{COAL} 40", NAMED_COAL, f"{IRON} 10", f"{GOLD} 5", "default:apple 3"]:
        rig.ask("give", stack)
    hands_in_only_plain_goods(player)
    is_paid_once_for_a_sale(player)
    trades_on_the_market(player)
    gets_refused_goods_back_once(player)
    swaps_with_another_player(player)
    is_not_blamed_for_the_others_refusal(player)
    waits_for_room(player)
    repays_goods_after_a_reversal(player)

    expected = {COAL: 32, IRON: 5, GOLD: 3, BREAD: 102, TORCH: 29, PICK: 2, "default:meselamp": 0}
    check({item: rig.ask("count", item) for item in expected}, expected)
    gained = goods_out_of_tollgate(player)
    check({item: AT_FIRST[item] + gained[item] for item in expected}, expected)
    check(player.state()["deliveries"], [])
    to_other = [(delivery["item"], delivery["count"]) for delivery in player.state("other")["deliveries"]]
    check(to_other, [(IRON, 3), (IRON, 2), (GOLD, 2), (COAL, 5)])
    sale, fees, purchases = 20, Decimal("5.1"), 4580
    check(player.balance() + player.balance("other"), 2 * 6000 + sale - fees - purchases)
    player.say("/sell coal_lump 26", "you have 25")
    gets_nothing_again_once_removed(player)
    player.stop()
