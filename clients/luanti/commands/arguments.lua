-- Reads the words of a command. Each function ends the command if its word will not do.

local import = ...
local command = import("commands/command")
local deals = import("game/deals")
local items = import("game/items")
local stacks = import("game/stacks")
local text = import("game/text")

local arguments = {}

local MOST_COUNT = 1000000

function arguments.player_name(word)
	return #word <= 32 and word:find("^[A-Za-z0-9_-]+$") and word
		or command.stop(("%s is not a player's name."):format(text.plain(word)))
end

--- The digits as they were typed. Nothing is rounded, and no separator is guessed at.
function arguments.amount(word)
	local whole, fraction = word:match("^(%d+)%.(%d+)$")
	whole, fraction = whole or word:match("^%d+$"), fraction or ""
	if not (whole and #whole <= 12 and #fraction <= 6 and word:find("[1-9]")) then
		command.stop("An amount is above zero, with up to 12 digits and 6 decimals, such as 25 or 0.5.")
	end
	return (word:gsub("^0+(%d)", "%1"))
end

function arguments.count(word)
	return command.whole(word, "count", MOST_COUNT)
end

local function fold(words)
	return core.strip_colors(core.get_translated_string("en", words)):lower():gsub("[%s_]+", " "):trim()
end

--- The id of the choice with this id or English name, in any case. "torch" also stands for "default:torch".
---@param choices { id: string, name: string }[]
---@return string?
function arguments.choice(words, choices)
	local wanted, ids = fold(words), {}
	for _, choice in ipairs(choices) do
		if choice.id == words then
			return words
		elseif table.indexof({ fold(choice.id), fold(choice.id:match("[^:]*$")), fold(choice.name) }, wanted) > 0 then
			table.insert(ids, choice.id)
		end
	end
	if #ids > 1 then
		command.stop(("That could be %s. Use one of those ids."):format(text.plain(table.concat(ids, " or "))))
	end
	return ids[1]
end

local function wielded_item(name)
	local stack = command.online(name):get_wielded_item()
	if stack:is_empty() then
		command.stop("Your hand is empty.")
	elseif not stacks.is_plain(stack) then
		command.stop("What is worn, named or written on cannot be sold or traded.")
	end
	return items.entry(stack:get_name()) and stack:get_name()
		or command.stop(("%s is not traded here."):format(text.item(stack:get_name())))
end

--- An item that the book lists, by its id or name, or as `hand`.
---@return string? id
function arguments.find_item(name, words)
	if words == "hand" then
		return wielded_item(name)
	end
	local choices = {}
	for index, id in ipairs(items.all()) do
		choices[index] = { id = id, name = text.item(id) }
	end
	return arguments.choice(words, choices)
end

function arguments.item(name, words)
	return arguments.find_item(name, words) or command.stop(("%s is not traded here."):format(text.plain(words)))
end

--- The order or offer that has this code.
---@param kind "order"|"offer"
---@param listed table[]?
---@return table?
function arguments.deal(word, kind, listed)
	for _, deal in ipairs(listed or {}) do
		if deals.code(deal[kind]) == word:lower() then
			return deal
		end
	end
end

return arguments
