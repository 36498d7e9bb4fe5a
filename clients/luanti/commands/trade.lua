local import = ...
local arguments = import("commands/arguments")
local command = import("commands/command")
local deals = import("game/deals")
local items = import("game/items")
local text = import("game/text")

local EXAMPLE = "An offer is like /trade offer Ash 5 coal lump, 2 bread for 100"
local NO_OFFER = "You have no open offer with that code. See /trade."
local MOST_LOTS = 10

--- Such as "5 coal lump, 100". A number alone is coins.
local function lots_of(name, words)
	-- "1,000" must not become two lots.
	if words:find("%d,%d") then
		command.stop("Write numbers with no commas, and put a space after a comma between goods.")
	end
	local lots, has_coins = {}, false
	for part in words:gmatch("[^,]+") do
		local number, item_words = part:match("^%s*(%d%S*)%s*(.-)%s*$")
		if not number then
			command.stop(EXAMPLE)
		elseif #lots == MOST_LOTS then
			command.stop(("Each side of an offer has %d things at most."):format(MOST_LOTS))
		elseif item_words == "" or item_words:lower():find("^coins?$") then
			-- Nor must "1, 500" become 501.
			if has_coins then
				command.stop("Each side of an offer has one amount of coins at most. Write it with no commas.")
			end
			has_coins = true
			table.insert(lots, { amount = arguments.amount(number) })
		else
			table.insert(lots, { amount = tostring(arguments.count(number)), item = arguments.item(name, item_words) })
		end
	end
	return lots[1] and lots
end

--- The count of each item. An offer that was made elsewhere may have one that this server cannot take or give.
local function goods_in(lots)
	local goods = {}
	for _, lot in ipairs(lots or {}) do
		if lot.item and not items.entry(lot.item) then
			command.stop(("%s is not traded here."):format(text.item(lot.item)))
		elseif lot.item then
			goods[lot.item] = (goods[lot.item] or 0) + tonumber(lot.amount)
		end
	end
	return goods
end

local function offers_of(name)
	return (command.player(name) or {}).offers or {}
end

local function list(name)
	local lines = {}
	for index, offer in ipairs(offers_of(name)) do
		lines[index] = offer.from == name and deals.offer_made(offer) or deals.offer_received(offer)
	end
	return lines[1] and table.concat(lines, "\n") or "You have no open offers. " .. EXAMPLE
end

local verbs = {}

function verbs.offer(name, words)
	local terms = " " .. table.concat(words, " ", 3) .. " "
	local give, want = terms:match("^(.-) for (.*)$")
	local data = { give = lots_of(name, (give or terms):trim()), want = want and lots_of(name, want:trim()) }
	-- A price that was left out must not make a gift.
	if not (data.give or data.want) or (want and not data.want) then
		return EXAMPLE
	end
	data.to = arguments.player_name(words[2])
	return command.deal("trade.offered", name, data, goods_in(data.give))
end

function verbs.accept(name, words)
	local offer = arguments.deal(words[2] or "", "offer", offers_of(name))
	if not offer or offer.to ~= name then
		return offer and "That offer is your own." or NO_OFFER
	end
	goods_in(offer.give)
	return command.deal("trade.accepted", name, { offer = offer.offer }, goods_in(offer.want))
end

function verbs.decline(name, words)
	local offer = arguments.deal(words[2] or "", "offer", offers_of(name))
	if not offer then
		return NO_OFFER
	end
	return command.deal("trade.declined", name, { offer = offer.offer }, {})
end

command.register("trade", {
	params = "[offer <player> <goods or coins> [for <goods or coins>] | accept <code> | decline <code>]",
	description = "Swap goods and coins with one player",
	privs = { interact = true },
	run = function(name, words)
		if not words[1] then
			return list(name)
		elseif verbs[words[1]] then
			return verbs[words[1]](name, words)
		end
		return "Use /trade, /trade offer, /trade accept <code> or /trade decline <code>. " .. EXAMPLE
	end,
})
