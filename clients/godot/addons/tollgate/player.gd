class_name TollgatePlayer
extends RefCounted
## A player's state, or why it could not be read.

const Json := preload("internal/json.gd")

## [code]"found"[/code], [code]"unknown"[/code] for a player with no event yet, or [code]"unavailable"[/code].
var status := "unknown"
## Why it is unavailable.
var message := ""
## Decimal text, in the world's own currency. Empty unless the player was found.
var balance := ""
## By id, each with its [code]xp[/code] and [code]rank[/code].
var professions := {}
## Counts by item, without what is in escrow. Each count here and below is an int.
var items := {}
## The first 200, each with its [code]instance[/code], [code]item[/code] and [code]properties[/code].
var instances: Array[Dictionary] = []
## What their orders, holds, offers, auctions and bids have set aside.
var escrow := {"balances": {}, "items": {}}
## Those that are open. An order's [code]count[/code] is what is left of it.
var orders: Array[Dictionary] = []
## The oldest 200 that wait, each with its [code]delivery[/code], [code]item[/code] and [code]count[/code].
var deliveries: Array[Dictionary] = []
## All of the state, as the gateway gave it.
var fields := {}


static func from_json(state: Dictionary) -> TollgatePlayer:
	var found := TollgatePlayer.new()
	found.status = "found"
	found.balance = Json.text(state, "balance")
	found.professions = Json.object(state, "professions")
	found.items = _counts(state)
	found.instances = Json.objects(state, "instances")
	var held := Json.object(state, "escrow")
	found.escrow = {"balances": Json.object(held, "balances"), "items": _counts(held)}
	found.orders = _counted(state, "orders")
	found.deliveries = _counted(state, "deliveries")
	found.fields = state
	return found


static func unavailable(why: String) -> TollgatePlayer:
	var unread := TollgatePlayer.new()
	unread.status = "unavailable"
	unread.message = why
	return unread


static func _counts(holder: Dictionary) -> Dictionary:
	var counts := Json.object(holder, "items").duplicate()
	for item: String in counts:
		counts[item] = type_convert(counts[item], TYPE_INT)
	return counts


static func _counted(state: Dictionary, key: String) -> Array[Dictionary]:
	var entries: Array[Dictionary] = []
	for entry in Json.objects(state, key):
		entries.append(entry.merged({"count": type_convert(entry.get("count"), TYPE_INT)}, true))
	return entries
