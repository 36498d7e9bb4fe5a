-- Events that the gateway rejected. Most come of a wrong world or key, so they are kept for `/tollgate resend`.

local import = ...
local json = import("client/json")
local log = import("client/log")

local failures = {
	path = core.get_worldpath() .. "/tollgate-rejected.jsonl",
	count = 0,
	---@type Failure?
	last = nil,
	---@type fun(failure: Failure)[]
	listeners = {},
}

local MOST_BYTES = 32 * 1024 * 1024

-- The player was told that these did nothing, so sending the file again must not take their coins or goods after all.
local COSTLY = {
	["coins.spent"] = true,
	["coins.transferred"] = true,
	["delivery.confirmed"] = true,
	["order.cancelled"] = true,
	["order.placed"] = true,
	["sale.requested"] = true,
	["shop.ordered"] = true,
	["trade.accepted"] = true,
	["trade.declined"] = true,
	["trade.offered"] = true,
}

local file
-- How much of the file's start is being sent again.
local lent_bytes = 0

local function close()
	if file then
		file:close()
		file = nil
	end
end

local function keep(failure)
	local event = failure.reason ~= "damaged" and json.decode_object(failure.json)
	if not event or COSTLY[event.type] then
		return false
	end
	-- A whole batch may be rejected, so the file is opened once for the step.
	if not file then
		file = io.open(failures.path, "ab")
		core.after(0, close)
	end
	return file and file:seek("end") < MOST_BYTES + lent_bytes and file:write(failure.json, "\n") and file:flush()
end

local function read()
	close()
	local kept = io.open(failures.path, "rb")
	if not kept then
		return ""
	end
	local text = kept:read("*a")
	kept:close()
	return text or ""
end

function failures.are_kept()
	local kept = io.open(failures.path, "rb")
	return kept ~= nil and kept:close()
end

---@return string lines All that the file holds now. They stay in it until `forget_lent`.
function failures.lend()
	local text = read()
	lent_bytes, failures.count, failures.last = #text, 0, nil
	return text
end

function failures.forget_lent()
	local rest = read():sub(lent_bytes + 1)
	lent_bytes = 0
	if rest == "" then
		os.remove(failures.path)
	else
		core.safe_file_write(failures.path, rest)
	end
end

---@param failure Failure
function failures.take(failure)
	if failure.reason == "unsent" then
		return
	end
	if not keep(failure) then
		log.error("%s: %s: %s", failure.reason, failure.message, failure.json)
	elseif not failures.last or failures.last.reason ~= failure.reason then
		log.error("an event was rejected as %s: %s. Such events are in %s", failure.reason, failure.message, failures.path)
	end
	failures.count, failures.last = failures.count + 1, failure
	for _, listener in ipairs(failures.listeners) do
		log.call(listener, table.copy(failure))
	end
end

return failures
