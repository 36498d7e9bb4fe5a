-- Requests that give goods to Tollgate: sales, sell orders and trades.
--
-- The goods leave the inventory in the same step as the request is noted in the player's metadata, and the engine
-- saves the two together. The request is sent only after that save, so no crash can bring back goods that were paid
-- for. The note goes in the step in which the outcome is acted on. If a crash brings it back, the same event is sent
-- again when the player joins, and Tollgate answers as it did the first time.

local import = ...
local clock = import("client/clock")
local deals = import("game/deals")
local items = import("game/items")
local json = import("client/json")
local link = import("game/link")
local refusal = import("game/refusals")
local requests = import("game/requests")
local saves = import("game/saves")
local stacks = import("game/stacks")

---@class HandIn: Request
---@field goods table<string, integer> What was taken and has not been given back.
---@field is_saved boolean?
---@field is_refused boolean? It is never sent again, since a rejected event could be granted the next time.
---@field give_at number?

local hand_ins = {}

local KEY = "tollgate:handed_in_" .. link.client.name
local MOST_OPEN = 20
local RETRY_S = 1
local ALL_BACK = "You have your goods back."

-- By name, for online players who have any, oldest first.
---@type table<string, HandIn[]>
local open = {}

local function note(player)
	local name, notes = player:get_player_name(), {}
	for index, hand_in in ipairs(open[name]) do
		notes[index] = { event = hand_in.event, goods = hand_in.goods, is_refused = hand_in.is_refused }
	end
	player:get_meta():set_string(KEY, notes[1] and json.encode({ notes = notes }) or "")
	open[name] = notes[1] and open[name]
end

---@param hand_in HandIn
local function add(hand_in)
	local name = hand_in.event.player
	open[name] = open[name] or {}
	table.insert(open[name], hand_in)
	if hand_in.is_refused then
		return
	end
	saves.after_next(function()
		hand_in.is_saved = true
		-- The player has left. They learn the outcome when they are back.
		if table.indexof(open[name] or {}, hand_in) < 1 then
			link.send(hand_in.event)
		end
	end)
end

--- A book may list an item under two names, and one stack must not count for both.
local function by_real_name(goods)
	local counts = {}
	for item, count in pairs(goods) do
		local name = stacks.real_name(item)
		counts[name] = (counts[name] or 0) + count
	end
	return counts
end

---@return string? words
local function why_not(player, goods)
	local name = player:get_player_name()
	if core.is_creative_enabled(name) then
		return "Goods cannot be sold or traded in creative mode."
	elseif #(open[name] or {}) >= MOST_OPEN then
		return "Please wait for your earlier sales and trades."
	end
	for item, count in pairs(goods) do
		local plain, others = stacks.count(player, item)
		if plain < count then
			local rule = others > 0 and " What is worn, named or written on does not count." or ""
			return ("That takes %s, and you have %d.%s"):format(items.counted(item, count), plain, rule)
		end
	end
end

--- Takes the goods and sends the event. The player is told how it ends.
---@param event Event
---@param goods table<string, integer>
---@return boolean is_begun, string? why_not
function hand_ins.begin(player, event, goods)
	goods = by_real_name(goods)
	local words = why_not(player, goods)
	if words then
		return false, words
	end
	add({ event = event, goods = goods })
	note(player)
	for item, count in pairs(goods) do
		stacks.take(player, item, count)
	end
	return true
end

local function close(player, hand_in)
	local list = open[player:get_player_name()]
	table.remove(list, table.indexof(list, hand_in))
	note(player)
end

--- What does not fit stays in the note, and so does an item whose mod is gone.
---@return boolean is_all_back
local function give_back(player, hand_in)
	local goods = hand_in.goods
	for item, count in pairs(goods) do
		local left = count - (items.exists(item) and stacks.give(player, item, count) or 0)
		goods[item] = left > 0 and left or nil
	end
	hand_in.is_refused, hand_in.give_at = true, clock.seconds() + RETRY_S
	if next(goods) then
		note(player)
		return false
	end
	close(player, hand_in)
	return true
end

---@return string? words For the player.
local function advance(player, hand_in)
	if hand_in.is_refused then
		return clock.seconds() >= (hand_in.give_at or 0) and give_back(player, hand_in) and ALL_BACK or nil
	elseif not hand_in.result then
		return hand_in.is_saved and requests.pursue(hand_in) or nil
	end
	local refused = refusal(hand_in.result, hand_in.event.type)
	if refused then
		return refused .. " " .. (give_back(player, hand_in) and ALL_BACK or "Make room to get your goods back.")
	end
	close(player, hand_in)
	return deals.outcome(hand_in.result)
end

core.register_globalstep(function()
	for name, list in pairs(open) do
		local player = core.get_player_by_name(name)
		-- A copy, since one that is closed leaves the list.
		for _, hand_in in ipairs(player and { unpack(list) } or {}) do
			local words = advance(player, hand_in)
			if words then
				core.chat_send_player(name, words)
			end
		end
	end
end)

core.register_on_joinplayer(function(player)
	local noted = json.decode_object(player:get_meta():get_string(KEY))
	for _, hand_in in ipairs(noted and noted.notes or {}) do
		hand_in.is_repeat = true
		add(hand_in)
	end
end)

core.register_on_leaveplayer(function(player)
	open[player:get_player_name()] = nil
end)

return hand_ins
