-- Each online player's state, read when they join and again soon after it is touched.

local import = ...
local book = import("game/book")
local clock = import("client/clock")
local link = import("game/link")
local news = import("game/news")

local states = {}

local GAP_S = 1
-- Leaves room for commands.
local MOST_READING = 2
local NEWCOMER = { balance = "0", slots = {}, professions = {} }

-- By name: `stale_since`, `read_at`, `is_reading`.
local players = {}
local listeners = {}
local reading, newest_version, is_reading_book = 0, 0, false

---@param listener fun(name: string, state: table)
function states.on_read(listener)
	table.insert(listeners, listener)
end

---@param name string?
function states.touch(name)
	local player = players[name]
	if player then
		player.stale_since = player.stale_since or clock.seconds()
	end
end

local function read(name, player)
	player.stale_since, player.is_reading, reading = nil, true, reading + 1
	link.client:player(name, function(state, problem)
		player.read_at, player.is_reading, reading = clock.seconds(), false, reading - 1
		if problem then
			states.touch(name)
		elseif players[name] == player then
			for _, listener in ipairs(listeners) do
				listener(name, state or NEWCOMER)
			end
		end
	end)
end

local function longest_stale()
	local now, chosen = clock.seconds(), nil
	for name, player in pairs(players) do
		local is_due = player.stale_since and not player.is_reading and now >= player.read_at + GAP_S
		if is_due and (not chosen or player.stale_since < players[chosen].stale_since) then
			chosen = name
		end
	end
	return chosen
end

core.register_globalstep(function()
	if not next(players) or is_reading_book or news.problem() then
		return
	elseif not book.version or book.version < newest_version then
		is_reading_book, newest_version = true, 0
		return book.refresh(function(is_read)
			core.after(is_read and 0 or GAP_S, function()
				is_reading_book = false
			end)
		end)
	end
	for _ = reading + 1, MOST_READING do
		local name = longest_stale()
		if name then
			read(name, players[name])
		end
	end
end)

core.register_on_joinplayer(function(player)
	players[player:get_player_name()] = { stale_since = 0, read_at = -GAP_S }
end)

core.register_on_leaveplayer(function(player)
	players[player:get_player_name()] = nil
end)

news.on("payout.issued", function(event)
	newest_version = event.data.rules_version
end)

return states
