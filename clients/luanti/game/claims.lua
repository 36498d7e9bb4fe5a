-- Claims the deliveries that wait in Tollgate for online players, when they have room.
--
-- A delivery is confirmed before it is handed over. Tollgate grants that once, and never after a reversal, so the
-- goods cannot also come on another server, or after their price was refunded.

local import = ...
local Event = import("client/event")
local clock = import("client/clock")
local deliveries = import("game/deliveries")
local items = import("game/items")
local log = import("client/log")
local news = import("game/news")
local stacks = import("game/stacks")
local states = import("game/states")
local text = import("game/text")

local RETRY_S = 1
local MOST_AT_ONCE = 20

-- By name: the deliveries that are `waiting`, oldest first, the ids that were `seen`, what the player was `told` of
-- each item, and when to `try_at`. One that is no longer open does no harm here, since its claim is refused.
local players = {}

local function add(name, delivery)
	local claims = players[name]
	if claims and not claims.seen[delivery.delivery] then
		claims.seen[delivery.delivery], claims.try_at = true, 0
		table.insert(claims.waiting, delivery)
	end
end

local function explain_wait(name, claims, delivery)
	if claims.told[delivery.item] then
		return
	end
	claims.told[delivery.item] = true
	local goods = items.counted(delivery.item, delivery.count)
	if items.exists(delivery.item) then
		return core.chat_send_player(name, ("Your delivery of %s is waiting. Make room for it."):format(goods))
	end
	log.warning("a delivery for %s stays in Tollgate: %s is no item of this game", name, text.plain(delivery.item))
	core.chat_send_player(name, ("Your delivery of %s is waiting, since this server has no such item."):format(goods))
end

--- Claims the item's oldest deliveries until they would fill the room.
---@return boolean has_claimed
local function claim(name, claims, item, room)
	local kept, count = {}, 0
	for _, delivery in ipairs(claims.waiting) do
		local is_next = delivery.item == item and room > 0 and count < MOST_AT_ONCE
		local event = is_next and Event.new("delivery.confirmed", name, { delivery = delivery.delivery })
		if event then
			event.goods = { item = item, count = delivery.count }
		end
		if event and deliveries.order(event) then
			room, count = room - delivery.count, count + 1
		else
			table.insert(kept, delivery)
		end
	end
	claims.waiting, claims.told[item] = kept, nil
	return count > 0
end

--- Only one item at a time, since it may take the room that the others would need.
---@return boolean? has_claimed
local function claim_next(player, claims)
	local name, is_checked = player:get_player_name(), {}
	for _, delivery in ipairs(claims.waiting) do
		local item = delivery.item
		if not is_checked[item] then
			is_checked[item] = true
			local room = items.exists(item) and stacks.room(player, item) or 0
			if room == 0 then
				explain_wait(name, claims, delivery)
			elseif not deliveries.is_waiting(name, item) then
				return claim(name, claims, item, room)
			end
		end
	end
end

core.register_globalstep(function()
	local now = clock.seconds()
	for name, claims in pairs(players) do
		local is_due = claims.waiting[1] and now >= claims.try_at and not deliveries.is_claiming(name)
		local player = is_due and not news.problem() and core.get_player_by_name(name)
		if player and not claim_next(player, claims) then
			claims.try_at = now + RETRY_S
		end
	end
end)

states.on_read(function(name, state)
	for _, delivery in ipairs(state.deliveries or {}) do
		add(name, delivery)
	end
end)

news.on("delivery.opened", function(event)
	add(event.player, event.data)
end)

news.on("delivery.closed", function(event)
	local claims = players[event.player]
	for index, delivery in ipairs(claims and claims.waiting or {}) do
		if delivery.delivery == event.data.delivery then
			table.remove(claims.waiting, index)
			if event.data.reason == "reversed" then
				local goods = items.counted(delivery.item, delivery.count)
				core.chat_send_player(event.player, ("Your delivery of %s was undone by an admin."):format(goods))
			end
			break
		end
	end
	-- A state lists only the oldest deliveries.
	states.touch(event.player)
end)

core.register_on_joinplayer(function(player)
	players[player:get_player_name()] = { waiting = {}, seen = {}, told = {}, try_at = 0 }
end)

core.register_on_leaveplayer(function(player)
	players[player:get_player_name()] = nil
end)
