-- Hands over hooks that the shop sold and deliveries that were claimed, once, through any crash.
--
-- An order is written to the player's file before it is sent. Handing it over also notes how many were given in the
-- player's metadata, which the engine saves with their inventory. So a crash undoes both or neither, and when the
-- player joins, each order that is not noted in full is sent again. Tollgate answers as it did the first time.

local import = ...
local clock = import("client/clock")
local goods = import("game/goods")
local items = import("game/items")
local json = import("client/json")
local link = import("game/link")
local log = import("client/log")
local orders = import("game/orders")
local refunds = import("game/refunds")
local refusal = import("game/refusals")
local requests = import("game/requests")
local saves = import("game/saves")
local stacks = import("game/stacks")

local deliveries = {
	---@type fun(order: Order)
	on_held = function() end,
}

-- One for each folder of orders, so that a change of settings and back forgets none.
local DELIVERED_KEY = "tollgate:delivered_" .. link.client.name
local RETRY_S = 1

-- By name, for online players who have any: their unfinished orders, oldest first. None waits for another.
local queues = {}

local function enqueue(order)
	local name = order.event.player
	order.try_at, order.queued_at = 0, clock.seconds()
	queues[name] = queues[name] or {}
	table.insert(queues[name], order)
end

local function dequeue(order)
	local name = order.event.player
	table.remove(queues[name], table.indexof(queues[name], order))
	queues[name] = queues[name][1] and queues[name]
end

local function find(list, id)
	for _, order in ipairs(list or {}) do
		if order.event.id == id then
			return order
		end
	end
end

local function tell_once(order, words)
	if order.told ~= words then
		order.told = words
		core.chat_send_player(order.event.player, words)
		if order.on_told then
			order.on_told(words)
		end
	end
end

---@return table<string, integer> given By order.
local function read_notes(player)
	return json.decode_object(player:get_meta():get_string(DELIVERED_KEY)) or {}
end

local function write_notes(player, given)
	player:get_meta():set_string(DELIVERED_KEY, next(given) and json.encode(given) or "")
end

local function name_of(order)
	local item, count = orders.goods(order)
	local hook = not order.event.goods and goods.registered[item]
	return hook and ("%d × %s"):format(count, hook.description) or items.counted(item, count)
end

local function title_of(order)
	return ("Your %s of %s"):format(order.event.goods and "delivery" or "purchase", name_of(order))
end

--- Whether the player has an order of this item that will come by itself.
function deliveries.is_waiting(name, item)
	for _, order in ipairs(queues[name] or {}) do
		if orders.goods(order) == item and not orders.held[order.event.id] then
			return true
		end
	end
	return false
end

--- Whether a delivery is being claimed for the player, and has yet to take up its room.
function deliveries.is_claiming(name)
	for _, order in ipairs(queues[name] or {}) do
		if order.event.goods and not order.is_tried then
			return true
		end
	end
	return false
end

--- The player is told how it ends.
---@param event Event As an `Order` has it, of an online player.
---@param on_told? fun(words: string)
---@return boolean is_taken
function deliveries.order(event, on_told)
	local is_written = orders.add(event)
	if is_written then
		enqueue({ event = event, on_told = on_told })
	end
	return is_written
end

--- Makes sure that an order is never handed over from now on.
---@return Order? order The order, if an online player was waiting for it.
function deliveries.close(name, id)
	local queued = find(queues[name], id)
	local order = queued or find(orders.read(name), id)
	if order then
		orders.mark(order, "closed")
	end
	if queued then
		dequeue(queued)
	end
	return queued
end

function refunds.on_refund(name, id)
	-- Another game in this world may have ids that cannot be part of a file's name.
	local order = name:find("^[%w_-]+$") and deliveries.close(name, id)
	if order then
		tell_once(order, title_of(order) .. " was refunded.")
	end
end

local function hold(order, state)
	if order.state ~= state then
		orders.mark(order, state)
		deliveries.on_held(order)
	end
	tell_once(order, title_of(order) .. " cannot be handed over. Please tell an admin.")
end

---@return integer? given Nil after an error.
local function give_hook(player, id, count)
	local returned = log.call(function()
		return { goods.registered[id].deliver(player, count) }
	end)
	if returned and type(returned[1]) ~= "boolean" then
		local advice = "`deliver` of the goods %s returned %s, which counts as handed over. It should return true or false"
		log.warning(advice, id, tostring(returned[1]))
	end
	return returned and (returned[1] == false and 0 or count)
end

local function deliver(player, order)
	local id, is_item = order.event.id, order.event.goods ~= nil
	local item, count = orders.goods(order)
	order.is_tried = true
	if not (is_item and items.exists(item) or not is_item and goods.registered[item]) then
		return hold(order, "missing")
	elseif order.state == "missing" then
		orders.mark(order, "open")
	end
	local notes = read_notes(player)
	local left = count - (notes[id] or 0)
	local given = (is_item and stacks.give or give_hook)(player, item, left)
	if not given then
		return hold(order, "broken")
	elseif given > 0 then
		notes[id] = count - left + given
		write_notes(player, notes)
	end
	if given < left then
		return tell_once(order, title_of(order) .. " is waiting. Make room for it.")
	end
	dequeue(order)
	-- The note alone will not do for good, since /remove_player wipes it.
	saves.after_next(function()
		orders.mark(order, "closed")
	end)
	tell_once(order, ("You %s %s."):format(is_item and "received" or "bought", name_of(order)))
end

local function advance(player, order, now)
	local refused, is_claim = order.result and refusal(order.result), order.event.goods ~= nil
	if refused then
		deliveries.close(order.event.player, order.event.id)
		-- The player did not ask for a claim, and loses nothing by its refusal.
		return is_claim or tell_once(order, refused)
	elseif order.state == "broken" then
		-- It may have given a part, which each further try would give again.
		order.try_at = math.huge
		return hold(order, "broken")
	elseif order.result and (is_claim or refunds.are_known()) then
		order.try_at = now + RETRY_S
		return deliver(player, order)
	elseif not order.result then
		requests.pursue(order)
	end
	if not is_claim and not order.told and now - order.queued_at > link.client.timeout_s then
		tell_once(order, "Your order is on its way. There is no need to make it again.")
	end
end

core.register_globalstep(function()
	local now = clock.seconds()
	for name, queue in pairs(queues) do
		local index = 1
		while queue[index] do
			local order = queue[index]
			local player = now >= order.try_at and core.get_player_by_name(name)
			if player then
				advance(player, order, now)
			end
			-- An order that has ended has left the queue.
			index = queue[index] == order and index + 1 or index
		end
	end
end)

core.register_on_joinplayer(function(player)
	local name, notes = player:get_player_name(), read_notes(player)
	local all, unfinished, kept_notes = orders.read(name), {}, {}
	for _, order in ipairs(all) do
		local id, _, count = order.event.id, orders.goods(order)
		if order.state ~= "closed" and (notes[id] or 0) < count then
			order.is_repeat, kept_notes[id] = true, notes[id]
			table.insert(unfinished, order)
		end
	end
	-- The metadata has just come from the disk, so what it calls delivered can be forgotten.
	if #all > 0 and orders.keep_only(name, unfinished) then
		write_notes(player, kept_notes)
	end
	for _, order in ipairs(unfinished) do
		enqueue(order)
	end
end)

core.register_on_leaveplayer(function(player)
	queues[player:get_player_name()] = nil
end)

return deliveries
