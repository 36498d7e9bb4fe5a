-- Runs a command as a coroutine, so that it reads from top to bottom although each answer comes in a later step.

local import = ...
local Event = import("client/event")
local book = import("game/book")
local deals = import("game/deals")
local hand_ins = import("game/hand_ins")
local link = import("game/link")
local log = import("client/log")
local news = import("game/news")
local refusal = import("game/refusals")

local command = {}

local OFFLINE = "The economy cannot be reached just now, so nothing was done. Please try again soon."
local NOT_SET_UP = "The economy is not set up, so nothing was done. Please tell an admin."
local ON_ITS_WAY = "That is taking a while. It is on its way, so do not ask again."

-- The engine's limit on chat does not hold for commands, so each player has one at a time.
local is_busy = {}

--- Ends the command with these words.
function command.stop(words)
	error({ words = words })
end

local function await(begin)
	return coroutine.yield(begin)
end

local function or_offline(value, problem)
	return problem and command.stop(OFFLINE) or value
end

---@param path string Under the world's.
function command.read(path)
	return or_offline(await(function(resume)
		link.client:read(path, resume)
	end))
end

--- A list, from every page of a route.
---@param path string Ending in `?` or `&`.
---@return table[]
function command.read_all(path, field)
	local all, page = {}, 0
	repeat
		page = page + 1
		local body = command.read(path .. "page=" .. page)
		for _, entry in ipairs(body[field]) do
			table.insert(all, entry)
		end
	until page >= body.pages
	return all
end

--- The player's object. They may have left while the command waited, and the server's console has none.
function command.online(name)
	return core.get_player_by_name(name) or command.stop("That takes a player who is in the game.")
end

---@return table? state
function command.player(name)
	return or_offline(await(function(resume)
		link.client:player(name, resume)
	end))
end

--- Returns only if the rules grant it.
---@return Result
function command.request(event_type, name, data)
	local result, problem = await(function(resume)
		link.client:publish(Event.new(event_type, name, data), resume)
	end)
	if not result then
		command.stop(problem.reason == "unavailable" and ON_ITS_WAY or OFFLINE)
	end
	local refused = refusal(result, event_type)
	return refused and command.stop(refused) or result
end

--- Makes a request that may take goods from the player's inventory.
---@param goods table<string, integer>
---@return string? words
function command.deal(event_type, name, data, goods)
	if not next(goods) then
		return deals.outcome(command.request(event_type, name, data))
	end
	local _, why_not = hand_ins.begin(command.online(name), Event.new(event_type, name, data), goods)
	return why_not or "Your goods are set aside. This goes through in a few seconds."
end

---@param on_end fun(words: string?) Gets what `work` returned, or why it stopped.
local function start(work, on_end)
	local thread = coroutine.create(function()
		or_offline(await(book.refresh))
		return work()
	end)
	local function resume(...)
		local has_run, value = coroutine.resume(thread, ...)
		if coroutine.status(thread) == "suspended" then
			return value(resume)
		elseif has_run then
			return on_end(value)
		elseif type(value) == "table" then
			return on_end(value.words)
		end
		log.error("a command failed: %s", debug.traceback(thread, tostring(value)))
		on_end("That command failed. Please tell an admin.")
	end
	resume()
end

--- Tells the player what `work` returns, if anything.
---@param work fun(): string?
---@param on_told? fun(words: string)
function command.run(name, work, on_told)
	local function tell(words)
		core.chat_send_player(name, words)
		return on_told and on_told(words)
	end
	if is_busy[name] then
		return core.chat_send_player(name, "Please wait for your last command.")
	elseif news.problem() then
		return tell(news.wrong_world() and NOT_SET_UP or OFFLINE)
	end
	is_busy[name] = true
	start(work, function(words)
		is_busy[name] = nil
		return words and tell(words)
	end)
end

--- For reads that follow a command. They hold up no other, and nobody is told if they fail.
---@param work fun()
---@param on_failure fun()
function command.run_unasked(work, on_failure)
	start(work, function(words)
		return words and on_failure()
	end)
end

--- `definition.run` gets the player's name and the words that followed the command.
function command.register(command_name, definition)
	function definition.func(name, parameters)
		command.run(name, function()
			local words = {}
			for word in parameters:gmatch("%S+") do
				table.insert(words, word)
			end
			return definition.run(name, words)
		end)
		return true
	end
	core.register_chatcommand(command_name, definition)
end

---@param word string?
---@param what string
---@return integer
function command.whole(word, what, most)
	local number = word == nil and 1 or word:find("^%d+$") and tonumber(word)
	if not number or number < 1 or number > most then
		command.stop(most == 1 and ("The %s can only be 1."):format(what) or ("The %s is from 1 to %d."):format(what, most))
	end
	return number
end

function command.heading(words)
	return core.colorize("#FFD45E", words)
end

return command
