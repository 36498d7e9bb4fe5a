-- The book's items that are kept in this game's inventories, and their names.

local import = ...
local book = import("game/book")
local text = import("game/text")

local items = {}

function items.exists(id)
	return core.registered_items[id] ~= nil
end

--- The book's entry, for an item that the mod can take and hand over.
---@return table?
function items.entry(id)
	local entry = book.rules.items[id]
	return entry and entry.held_by == "game" and items.exists(id) and entry or nil
end

---@return string[] ids In order.
function items.all()
	local ids = {}
	for id in pairs(book.rules.items) do
		ids[#ids + 1] = items.entry(id) and id
	end
	table.sort(ids)
	return ids
end

--- Such as "3 × Bread". An item that the game lacks goes by the book's name for it.
function items.counted(id, count)
	local entry = not items.exists(id) and book.rules and book.rules.items[id]
	local name = entry and entry.name and text.plain(entry.name) or text.item(id)
	return ("%s × %s"):format(text.exact(tostring(count)), name)
end

--- Such as "3 × Bread, 25 Coin".
---@param lots table[]? As an offer has them.
function items.lots(lots)
	local parts = {}
	for index, lot in ipairs(lots or {}) do
		parts[index] = lot.item and items.counted(lot.item, lot.amount) or book.money(lot.amount, lot.currency)
	end
	return parts[1] and table.concat(parts, ", ") or "nothing"
end

return items
