extends SceneTree
## Does what each line of standard input says to the Godot addon, and answers with a line of JSON.
##
## The tree is paused and time stands still throughout, since neither may stop the client.

const Json := preload("res://addons/tollgate/internal/json.gd")

const _LONGEST_ORDER_BYTES := 1024 * 1024

var _client := Tollgate.new()
var _input := Thread.new()
var _made := {}
var _failures: Array[Dictionary] = []
var _feed: TollgateFeed
var _received: Array[Dictionary] = []
var _refusal := ""


func _initialize() -> void:
	_start.call_deferred(Json.read(OS.get_environment("DRIVER_SETUP")))


func _finalize() -> void:
	if _input.is_started():
		_input.wait_to_finish()


func _start(setup: Dictionary) -> void:
	paused = true
	Engine.time_scale = 0
	root.add_child(_client)
	_client.server = setup["server"]
	_client.ca_file = Json.text(setup, "ca_file")
	_client.buffer_bytes = setup["buffer_bytes"]
	_client.timeout_s = setup["timeout_ms"] / 1000
	_client.failed.connect(_on_failed)
	if _client.start(Json.text(setup, "url"), Json.text(setup, "token"), Json.text(setup, "world")) != OK:
		quit(1)
		return
	_input.start(_read_orders)


func _read_orders() -> void:
	var line := OS.read_string_from_stdin(_LONGEST_ORDER_BYTES)
	while line:
		_answer.call_deferred(Json.read(line))
		line = OS.read_string_from_stdin(_LONGEST_ORDER_BYTES)
	quit.call_deferred()


func _answer(order: Dictionary) -> void:
	var answer: Variant = null
	match order["do"]:
		"send":
			answer = _send(order)
		"publish":
			answer = await _publish(order)
		"player":
			answer = await _player(Json.text(order, "player"))
		"goods":
			answer = _goods(await _client.player(Json.text(order, "player")))
		"reads":
			answer = await _reads(order)
		"flush":
			answer = await _client.flush()
		"token":
			_client.set_token(Json.text(order, "token"))
		"follow":
			_follow(order)
		"next":
			answer = await _next(order)
		"close":
			await _client.close()
			answer = _failures
		"failures":
			answer = _failures
	print("answer ", JSON.stringify(answer))


func _event(order: Dictionary) -> TollgateEvent:
	if "again" in order:
		return _made[order["again"]]
	var player := Json.text(order, "player")
	if "action" in order:
		return TollgateEvent.action(player, Json.text(order, "action"), Vector3(1.5, 64, -2))
	return TollgateEvent.new(Json.text(order, "type"), player, Json.object(order, "data"))


func _send(order: Dictionary) -> PackedStringArray:
	var ids := PackedStringArray()
	while ids.size() < order["count"]:
		var event := _event(order)
		if _client.send(event) != OK:
			break
		ids.append(event.id)
	return ids


func _publish(order: Dictionary) -> Dictionary:
	var event := _event(order)
	_made[event.id] = event
	var result := await _client.publish(event)
	if result.status == "unavailable":
		return {"unavailable": result.message}
	var types := result.events.map(func(caused: Dictionary) -> String: return caused["type"])
	var answer := {"id": event.id, "status": result.status, "events": types, "paid": result.paid}
	for field: String in ["reason", "outcome"]:
		if result[field]:
			answer[field] = result[field]
	return answer


func _player(id: String) -> Variant:
	var player := await _client.player(id)
	match player.status:
		"found":
			return [player.balance, player.professions["miner"]["rank"], player.fields["name"]]
		"unavailable":
			return {"unavailable": player.message}
	return null


func _goods(player: TollgatePlayer) -> Dictionary:
	var instance := func(one: Dictionary) -> Array:
		return [one["instance"], one["item"], _whole(Json.object(one, "properties"))]
	var order := func(one: Dictionary) -> Array:
		var keys := ["order", "side", "item", "count", "price", "currency"]
		return keys.map(func(key: String) -> Variant: return one[key]) + [one.get("until") != null]
	var delivery := func(one: Dictionary) -> Array: return [one["delivery"], one["item"], one["count"]]
	return {
		"items": player.items,
		"instances": player.instances.map(instance),
		"escrow": [player.escrow["balances"], player.escrow["items"]],
		"orders": player.orders.map(order),
		"deliveries": player.deliveries.map(delivery),
	}


func _reads(order: Dictionary) -> Array:
	var player := Json.text(order, "player")
	var id := Json.text(order, "id")
	var page: int = order["page"]
	var readings: Array[TollgateReading] = [
		await _client.shop(player, page),
		await _client.market(page),
		await _client.order_book(Json.text(order, "item"), Json.text(order, "currency")),
		await _client.auctions(Json.text(order, "lot"), page),
		await _client.group(id),
		await _client.instance(id),
		await _client.instances(player, page),
	]
	var answers := []
	for reading in readings:
		answers.append(null if reading.status == "unknown" else _whole(reading.fields))
	return answers


## Godot reads every number as a float, and the suite tells 1.0 from 1.
func _whole(fields: Dictionary) -> Variant:
	return Json.new()._plain(fields, "", 0)


func _follow(order: Dictionary) -> void:
	if _feed != null:
		_feed.stop()
	_received.clear()
	_refusal = ""
	var types: PackedStringArray = order["types"]
	_feed = _client.follow(Json.text(order, "from"), Json.text(order, "player"), types)
	_feed.received.connect(_on_received)
	_feed.ended.connect(func(reason: String, _message: String) -> void: _refusal = reason)


func _next(order: Dictionary) -> Variant:
	var count: int = order["count"]
	while _received.size() < count:
		if _refusal:
			return {"refused": _refusal}
		await process_frame
	var next := _received.slice(0, count)
	_received = _received.slice(count)
	return next


func _on_received(event: Dictionary, resume: String) -> void:
	_received.append({"resume": resume, "event": event})


func _on_failed(failure: TollgateFailure) -> void:
	_failures.append(
		{"id": failure.id, "reason": failure.reason, "message": failure.message, "json": failure.json}
	)
