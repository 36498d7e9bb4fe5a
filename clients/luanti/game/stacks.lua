-- Takes goods out of a player's main inventory, and puts them in.

local stacks = {}

local LIST = "main"

local function fresh(item, count)
	return ItemStack({ name = item, count = count })
end

--- Tollgate knows only a name and a count, so wear or metadata would be gone from what it gives out again.
function stacks.is_plain(stack)
	return stack:to_string() == fresh(stack:get_name(), stack:get_count()):to_string()
end

--- An `item` may be an alias, which a stack resolves.
function stacks.real_name(item)
	return fresh(item, 1):get_name()
end

local function is_of(stack, item)
	return stack:get_name() == stacks.real_name(item)
end

---@return integer plain, integer others
function stacks.count(player, item)
	local plain, others = 0, 0
	for _, stack in ipairs(player:get_inventory():get_list(LIST) or {}) do
		if is_of(stack, item) and stacks.is_plain(stack) then
			plain = plain + stack:get_count()
		elseif is_of(stack, item) then
			others = others + stack:get_count()
		end
	end
	return plain, others
end

--- Only from plain stacks, which must hold that many. The engine's `remove_item` would take any.
function stacks.take(player, item, count)
	local inventory = player:get_inventory()
	local function take_from(index)
		local stack = inventory:get_stack(LIST, index)
		if count > 0 and is_of(stack, item) and stacks.is_plain(stack) then
			count = count - stack:take_item(math.min(count, stack:get_count())):get_count()
			inventory:set_stack(LIST, index, stack)
		end
	end
	take_from(player:get_wield_index())
	for index = inventory:get_size(LIST), 1, -1 do
		take_from(index)
	end
end

--- How many more would fit.
---@return integer
function stacks.room(player, item)
	local most, room = fresh(item, 1):get_stack_max(), 0
	for _, stack in ipairs(player:get_inventory():get_list(LIST) or {}) do
		if stack:is_empty() or (is_of(stack, item) and stacks.is_plain(stack)) then
			room = room + math.max(most - stack:get_count(), 0)
		end
	end
	return room
end

---@return integer given As many as fit.
function stacks.give(player, item, count)
	local most, given = fresh(item, 1):get_stack_max(), 0
	repeat
		local stack = fresh(item, math.min(count - given, most))
		local added = stack:get_count() - player:get_inventory():add_item(LIST, stack):get_count()
		given = given + added
	until added == 0 or given == count
	return given
end

return stacks
