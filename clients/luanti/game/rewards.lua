-- What a goal or a loot entry gives, in a player's words.

local import = ...
local book = import("game/book")
local items = import("game/items")
local text = import("game/text")

local rewards = {}

local function add_each(parts, amounts, describe)
	local ids = {}
	for id in pairs(amounts or {}) do
		table.insert(ids, id)
	end
	table.sort(ids)
	for _, id in ipairs(ids) do
		table.insert(parts, describe(id, amounts[id]))
	end
end

local function xp_in(name_of)
	return function(id, amount)
		return ("%s %s XP"):format(text.exact(amount), name_of(id))
	end
end

--- Such as "30 Coin, 3 × Apple".
---@param reward table? As the book and a player's state have it.
---@param most integer? How many of its parts to name.
---@return string? words Nil where it gives nothing.
function rewards.describe(reward, most)
	reward = reward or {}
	local parts, segment = {}, reward.segment
	parts[1] = reward.coins and book.money(reward.coins, reward.currency)
	add_each(parts, reward.items, items.counted)
	parts[#parts + 1] = reward.loot and book.loot_name(reward.loot)
	add_each(parts, reward.xp, xp_in(book.job_name))
	add_each(parts, reward.skill_xp, xp_in(book.skill_name))
	parts[#parts + 1] = segment and ("%s for %s"):format(text.title(segment.name), text.duration(segment.duration_s))
	parts[#parts + 1] = reward.achievement and book.achievement_name(reward.achievement)
	if most and #parts > most then
		return ("%s and %d more"):format(table.concat(parts, ", ", 1, most), #parts - most)
	end
	return parts[1] and table.concat(parts, ", ")
end

return rewards
