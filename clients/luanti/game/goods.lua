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

--- Why the shop must not offer an entry, if it must not.
---@param entry { effect: string, items: table<string, integer>? }
---@return string?
function goods.why_hidden(id, entry)
	if entry.effect == "hook" then
		return not goods.registered[id] and "no mod registered it as goods. List a game's item under [items]" or nil
	end
	for item in pairs(entry.effect == "goods" and (next(entry.items or {}) and entry.items or { [id] = 1 }) or {}) do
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
