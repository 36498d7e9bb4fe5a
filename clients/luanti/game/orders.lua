-- Each player's file of orders. A line is an order, or a note that changes an earlier one.

local import = ...
local json = import("client/json")
local link = import("game/link")
local log = import("client/log")

---@class Order: Request
---@field event Event A hook's `shop.ordered` with a `count`, or a `delivery.confirmed` with `goods`, which is not sent.
---@field state "open"|"missing"|"broken"|"closed"|nil Its goods are gone, its delivery raised an error, or it is over.

local orders = {
	folder = core.get_worldpath() .. "/tollgate-orders/" .. link.client.name,
	--- By id, those that are missing or broken, whether or not the buyer is online.
	---@type table<string, Order>
	held = {},
}

---@param order Order
---@return string item, integer count
function orders.goods(order)
	local goods = order.event.goods or order.event.data
	return goods.item, goods.count
end

local function path_of(name)
	return ("%s/player-%s.jsonl"):format(orders.folder, name)
end

local function append(name, record)
	core.mkdir(orders.folder)
	local file, cause = io.open(path_of(name), "ab")
	local is_written = false
	if file then
		-- The first newline ends any line that a crash tore.
		file:write("\n" .. json.encode(record) .. "\n")
		is_written, cause = file:close()
	end
	if not is_written then
		log.error("cannot note an order: %s", cause)
	end
	return is_written or false
end

local function track(order)
	orders.held[order.event.id] = (order.state == "missing" or order.state == "broken") and order or nil
end

---@return boolean is_written
function orders.add(event)
	return append(event.player, event)
end

---@param order Order
---@return boolean is_written
function orders.mark(order, state)
	order.state = state
	track(order)
	return append(order.event.player, { order = order.event.id, state = state })
end

---@return Order[] Oldest first.
function orders.read(name)
	local file, found, by_id = io.open(path_of(name), "rb"), {}, {}
	if not file then
		return found
	end
	for line in file:lines() do
		local record = json.decode_object(line) or {}
		if record.id then
			by_id[record.id] = { event = record }
			table.insert(found, by_id[record.id])
		elseif by_id[record.order] then
			by_id[record.order].state = record.state
		end
	end
	file:close()
	return found
end

--- Forgets the player's other orders.
---@param kept Order[]
---@return boolean is_written
function orders.keep_only(name, kept)
	local lines = {}
	for _, order in ipairs(kept) do
		table.insert(lines, json.encode(order.event))
		lines[#lines + 1] = order.state and json.encode({ order = order.event.id, state = order.state })
	end
	if #lines == 0 then
		return os.remove(path_of(name)) or #orders.read(name) == 0
	end
	return core.safe_file_write(path_of(name), table.concat(lines, "\n"))
end

for _, file_name in ipairs(core.get_dir_list(orders.folder, false)) do
	local name = file_name:match("^player%-(.+)%.jsonl$")
	orders.had_any = orders.had_any or name ~= nil
	for _, order in ipairs(name and orders.read(name) or {}) do
		track(order)
	end
end

return orders
