-- What this server can hand over for the shop's entries.

local import = ...
local book = import("game/book")
local items = import("game/items")
local log = import("client/log")
local text = import("game/text")

---@class Goods
---@field description string
---@field max_count integer?
---@field deliver fun(player: table, count: integer): boolean False to be asked again.

local goods = {
	--- By the id of a shop entry whose effect is `hook`.
	---@type table<string, Goods>
	registered = {},
}

--- The ids of all the items that a shop entry can give, as keys.
local function items_in(id, entry)
	if entry.effect == "goods" then
		return next(entry.items or {}) and entry.items or { [id] = 1 }
	end
	local all = {}
	for _, drawn in pairs(book.loot_entries(entry.loot)) do
		for item, count in pairs(drawn.reward and drawn.reward.items or {}) do
			all[item] = count
		end
	end
	return all
end

--- Why the shop must not offer an entry, if it must not.
---@param entry { effect: string, items: table<string, integer>?, loot: string? }
---@return string?
function goods.why_hidden(id, entry)
	if entry.effect == "hook" then
		return not goods.registered[id] and "no mod registered it as goods. List a game's item under [items]" or nil
	elseif entry.loot and not next(book.loot_entries(entry.loot)) then
		return "its loot table is newer than the book that was last read"
	end
	for item in pairs(items_in(id, entry)) do
		if not items.exists(item) then
			return text.plain(item) .. " is no item of this game"
		elseif not items.entry(item) then
			return text.plain(item) .. ' lacks held_by = "game"'
		end
	end
end

local function warn_if_hidden(id, entry)
	local cause = goods.why_hidden(id, entry)
	if cause then
		log.warning("the shop hides %s: %s", text.plain(id), cause)
	end
end

function book.on_change()
	for id, entry in pairs(book.rules.shop) do
		warn_if_hidden(id, entry)
	end
	for id, entry in pairs(book.rules.items) do
		if entry.buy or entry.sell then
			warn_if_hidden(id, { effect = "goods" })
		end
	end
end

return goods
