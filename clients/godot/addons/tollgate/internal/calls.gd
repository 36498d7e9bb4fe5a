extends RefCounted
## Requests that a caller waits for. They go side by side, apart from the queue of events.

const Answer := preload("answer.gd")
const Connection := preload("connection.gd")
const Gateway := preload("gateway.gd")
const Json := preload("json.gd")
const Task := preload("task.gd")

## Further calls wait their turn, so that a crowd cannot use up the game's sockets.
const _MOST_CONNECTIONS := 16

var _idle: Array[Connection] = []
## The tasks that wait for a connection, as keys, in order.
var _queue := {}
## The connection of each task that has left the queue, until it wakes.
var _promised := {}


func _init(gateway: Gateway) -> void:
	for _each in _MOST_CONNECTIONS:
		_idle.append(Connection.new(gateway))


## What the rules made of an event that is stored.
func outcome(task: Task, line: PackedByteArray, status: String) -> TollgateResult:
	var has_outcome := func(answer: Answer) -> bool:
		return answer.results(1).any(
			func(result: Dictionary) -> bool: return Json.text(result, "outcome") != ""
		)
	var last := await _ask(task, "/v1/events?wait=true", line, has_outcome)
	if not has_outcome.call(last):
		return TollgateResult.lacking(
			"unavailable", "the event is stored, and has no outcome yet: " + last.message()
		)
	var found := TollgateResult.from_json(last.results(1)[0])
	found.status = status
	return found


## Every good answer has the field `proof`, which a proxy's own page lacks.
func read(task: Task, path: String, proof: String) -> TollgateReading:
	var is_found := func(answer: Answer) -> bool:
		return answer.status == HTTPClient.RESPONSE_OK and proof in answer.body
	var last := await _ask(task, path, PackedByteArray(), is_found)
	if is_found.call(last):
		return TollgateReading.new("found", "", last.body)
	if last.reason() == "not_found":
		return TollgateReading.new("unknown")
	return TollgateReading.new("unavailable", last.message())


## Tries until an answer is good or a refusal, or the task is over, and gives the last that says something.
func _ask(task: Task, path: String, body: PackedByteArray, is_good: Callable) -> Answer:
	var last := Answer.new()
	last.problem = "there was no answer in time"
	while not task.is_over():
		var connection := await _borrow(task)
		if connection == null:
			break
		var answer := await connection.ask(task, path, body)
		_hand_back(connection)
		if is_good.call(answer) or answer.is_refusal():
			return answer
		if not task.is_over():
			last = answer
		await task.back_off(answer.retry_after_s)
	return last


## Null if the task is over first.
func _borrow(task: Task) -> Connection:
	if _idle:
		return _idle.pop_back()
	_queue[task] = true
	await task.sleep()
	var connection: Connection = _promised.get(task)
	_queue.erase(task)
	_promised.erase(task)
	return connection


func _hand_back(connection: Connection) -> void:
	if _queue.is_empty():
		_idle.append(connection)
		return
	var next: Task = _queue.keys()[0]
	_queue.erase(next)
	_promised[next] = connection
	next.wake_next_frame()
