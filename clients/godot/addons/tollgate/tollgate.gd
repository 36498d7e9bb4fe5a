class_name Tollgate
extends Node
## One game server's link to one world.
##
## It works a little in each frame, also while the tree is paused or time is scaled.
## Call it from the main thread.
## Whoever holds its key can act as any player, so never put the key in a build that players get.

## An event was rejected or damaged, or had no answer at [method close]. With nothing connected, it is logged.
signal failed(failure: TollgateFailure)

const Calls := preload("internal/calls.gd")
const Clock := preload("internal/clock.gd")
const Gateway := preload("internal/gateway.gd")
const Json := preload("internal/json.gd")
const Outbox := preload("internal/outbox.gd")
const Spool := preload("internal/spool.gd")
const Task := preload("internal/task.gd")

const _NOT_OPEN := "the client is not started, or is closed"

## Names this game server, where several feed one world.
@export var server := ""
## HTTPS trusts the certificates in this PEM file, and no others.
@export_file("*.pem", "*.crt") var ca_file := ""
## The folder that keeps events until they have an answer.
## By default it is [code]TOLLGATE_SPOOL[/code], or else [code]user://tollgate-spool[/code].
@export var spool := ""
## How much JSON may wait for the gateway.
@export var buffer_bytes := 32 * 1024 * 1024
## How long a read, [method publish], [method flush] and [method close] wait, in real seconds.
@export var timeout_s := 30.0

## Why a call last returned an error.
var last_error := ""

var _world: String
var _server: String
var _clock := Clock.new()
var _gateway := Gateway.new()
var _calls: Calls
var _spool: Spool
var _outbox: Outbox
var _feeds: Array[TollgateFeed] = []
var _is_open := false
var _quiet_until_s := 0.0


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _spool != null:
		_stop_taking()
		_clock.stop()
		if _spool.waiting_bytes > 0:
			push_warning("Tollgate: events with no answer stay in %s for the next start" % _spool.folder)
		_spool.close()


## Opens the spool, and begins to send what earlier runs left in it. Set the properties first.
func start(url: String, token: String, world: String) -> Error:
	if _outbox != null:
		return _refuse(ERR_ALREADY_IN_USE, "the client is started already")
	if not is_inside_tree():
		return _refuse(ERR_UNCONFIGURED, "add the client to the tree before it is started")
	if world.is_empty():
		return _refuse(ERR_INVALID_PARAMETER, "the world's id is empty")
	if buffer_bytes <= 0 or not timeout_s >= 0:
		return _refuse(ERR_INVALID_PARAMETER, "buffer_bytes must be above zero, and timeout_s not below it")
	var gateway := Gateway.new()
	for problem: String in [gateway.set_url(url), gateway.set_token(token), gateway.trust(ca_file)]:
		if problem:
			return _refuse(ERR_INVALID_PARAMETER, problem)
	var opened := Spool.new(spool, world, server)
	var spool_problem := opened.open()
	if spool_problem:
		return _refuse(ERR_CANT_CREATE, spool_problem)

	_clock.start(get_tree())
	_world = world
	_server = server
	_gateway = gateway
	_spool = opened
	_calls = Calls.new(gateway)
	_outbox = Outbox.new(gateway, opened, _clock, _report)
	_is_open = true
	return OK


## Changes the key, from the next request on.
func set_token(token: String) -> Error:
	var problem := _gateway.set_token(token)
	return _refuse(ERR_INVALID_PARAMETER, problem) if problem else OK


## Writes the event to the spool and returns at once.
## After an error it was not taken, and [member last_error] says why.
func send(event: TollgateEvent) -> Error:
	return _queue(event, null)


## Sends the event after those already queued, and waits for what the rules make of it.
func publish(event: TollgateEvent) -> TollgateResult:
	var ticket := Outbox.Ticket.new()
	if _queue(event, ticket) != OK:
		return TollgateResult.lacking("not_taken", last_error)
	ticket.task = Task.new(_clock, timeout_s)
	var calls := _calls
	var outbox := _outbox
	var stored := await outbox.result_of(ticket)
	if stored.status in ["rejected", "unavailable"]:
		return stored
	# The outcome is fetched outside the queue, so that slow rules hold up no other event.
	return await calls.outcome(ticket.task, ticket.line, stored.status)


## Reads a player's state. To count events that are still queued, [method flush] first.
func player(id: String) -> TollgatePlayer:
	var state := await _read(["players", id], {}, "balance")
	if state.status == "unavailable":
		return TollgatePlayer.unavailable(state.message)
	return TollgatePlayer.from_json(state.fields) if state.status == "found" else TollgatePlayer.new()


## Reads a page of what the shop buys and sells. With a player, the prices and limits are theirs.
func shop(player_id := "", page := 1) -> TollgateReading:
	return await _read(["shop"], {"player": player_id, "page": page}, "entries")


## Reads a page of the best prices, for each item and currency.
func market(page := 1) -> TollgateReading:
	return await _read(["market"], {"page": page}, "books")


## Reads what is wanted and offered of one item, by price. By default it is in the book's own currency.
func order_book(item: String, currency := "") -> TollgateReading:
	return await _read(["market", item], {"currency": currency}, "buys")


## Reads a page of the open auctions, those that end soonest first.
func auctions(item := "", page := 1) -> TollgateReading:
	return await _read(["auctions"], {"item": item, "page": page}, "auctions")


## Reads a group's bank, members and roles.
func group(id: String) -> TollgateReading:
	return await _read(["groups", id], {}, "members")


## Reads one of a unique item, with its holder and earlier owners.
func instance(id: String) -> TollgateReading:
	return await _read(["instances", id], {}, "holder")


## Reads a page of a player's instances.
func instances(player_id: String, page := 1) -> TollgateReading:
	return await _read(["players", player_id, "instances"], {"page": page}, "instances")


## Follows the world's feed from now, from [code]"start"[/code], or after an id that a feed gave.
## [param types] may hold patterns such as [code]"payout.*"[/code].
func follow(from := "", player_id := "", types := PackedStringArray()) -> TollgateFeed:
	var feed := TollgateFeed.new(_gateway, _clock, from)
	if _is_open:
		_feeds.assign(_feeds.filter(func(other: TollgateFeed) -> bool: return not other.has_ended))
		_feeds.append(feed)
		feed.begin(_world, player_id, types)
	else:
		# Deferred, so that the caller can connect first.
		(func() -> void: feed.end("closed", _NOT_OPEN)).call_deferred()
	return feed


## Waits until all that is queued now has an answer, and says whether it has.
func flush() -> bool:
	var outbox := _outbox
	if outbox == null:
		return _spool == null or _spool.was_emptied
	return await outbox.flush(Task.new(_clock, timeout_s))


## Stops the feeds, flushes, and gives up the spool.
## What is left stays there, and [signal failed] hears of it.
func close() -> void:
	var outbox := _outbox
	if not _is_open:
		var task := Task.new(_clock)
		await task.until(func() -> bool: return outbox == null or _outbox != outbox)
		return
	_stop_taking()
	await outbox.close(timeout_s, not failed.get_connections().is_empty())
	_outbox = null


func _read(segments: PackedStringArray, query: Dictionary, proof: String) -> TollgateReading:
	if not _is_open:
		return TollgateReading.new("unavailable", _NOT_OPEN)
	var path := "/v1/worlds/" + _world.uri_encode()
	for segment in segments:
		path += "/" + segment.uri_encode()
	var separator := "?"
	for key: String in query:
		if str(query[key]):
			path += separator + key + "=" + str(query[key]).uri_encode()
			separator = "&"
	var calls := _calls
	return await calls.read(Task.new(_clock, timeout_s), path, proof)


func _stop_taking() -> void:
	_is_open = false
	for feed in _feeds:
		feed.stop()
	_feeds.clear()


func _queue(event: TollgateEvent, ticket: Outbox.Ticket) -> Error:
	if OS.get_thread_caller_id() != OS.get_main_thread_id():
		push_error("Tollgate: only the main thread may send; use send.call_deferred(event)")
		return ERR_UNAVAILABLE
	if not _is_open:
		return _refuse(ERR_UNCONFIGURED, _NOT_OPEN)
	if event == null:
		return _refuse(ERR_INVALID_DATA, "the event is null")
	var json := Json.new()
	var line := (json.write(event.envelope(_world, _server)) + "\n").to_utf8_buffer()
	if json.problem:
		return _refuse(ERR_INVALID_DATA, "in an event of type %s, %s" % [event.type, json.problem])
	if _spool.waiting_bytes + line.size() > buffer_bytes:
		return _refuse(ERR_OUT_OF_MEMORY, "the buffer of %d bytes has no room for the event" % buffer_bytes)
	var problem := _outbox.add(line, ticket)
	return _refuse(ERR_FILE_CANT_WRITE, problem) if problem else OK


func _refuse(error: Error, message: String) -> Error:
	# A full buffer or disk refuses every event, and a line a minute says so.
	if message != last_error or Clock.now_s() > _quiet_until_s:
		push_error("Tollgate: " + message)
		_quiet_until_s = Clock.now_s() + 60
	last_error = message
	return error


func _report(failure: TollgateFailure) -> void:
	if failed.get_connections().is_empty() and failure.reason != "unsent":
		push_error("Tollgate: %s" % failure)
	failed.emit(failure)
