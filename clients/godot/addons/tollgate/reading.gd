class_name TollgateReading
extends RefCounted
## The answer to a read of the shop, the market, a group or an instance, or why there is none.

## [code]"found"[/code], [code]"unknown"[/code] where there is no such thing, or [code]"unavailable"[/code].
var status: String
## Why it is unavailable.
var message: String
## The answer, as the gateway gave it. Amounts are decimal text, and counts are floats.
var fields: Dictionary


func _init(its_status: String, why := "", answer := {}) -> void:
	status = its_status
	message = why
	fields = answer
