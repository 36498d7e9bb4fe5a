local import = ...
local Gateway = import("client/gateway")
local arguments = import("commands/arguments")
local book = import("game/book")
local command = import("commands/command")
local deals = import("game/deals")
local items = import("game/items")
local text = import("game/text")

local USAGE = "Use /market <item>, /market buy|sell <item> <count> <price each> or /market orders"
local PAGE, DEPTH = 10, 5

local function best(verb, price, currency)
	return price and ("%s %s"):format(verb, book.money(price, currency))
end

local function paged(title, lines, page_word)
	local pages = math.ceil(#lines / PAGE)
	local page = command.whole(page_word, "page", pages)
	local shown = table.concat(lines, "\n", (page - 1) * PAGE + 1, math.min(page * PAGE, #lines))
	return command.heading(("%s (page %d of %d)"):format(title, page, pages)) .. "\n" .. shown
end

local function overview(page_word)
	local lines = {}
	for _, listed in ipairs(command.read_all("/market?", "books")) do
		local prices = {}
		prices[#prices + 1] = best("for sale from", listed.best_sell, listed.currency)
		prices[#prices + 1] = best("wanted for up to", listed.best_buy, listed.currency)
		-- A player's orders are in the world's own currency.
		if prices[1] and items.entry(listed.item) and listed.currency == book.rules.payout.currency then
			table.insert(lines, ("%s: %s"):format(text.item(listed.item), table.concat(prices, ", ")))
		end
	end
	return (lines[1] and paged("The market", lines, page_word) or "The market has no orders.") .. "\n" .. USAGE
end

local function side_of(title, levels, currency)
	local parts = {}
	for index = 1, math.min(#levels, DEPTH) do
		parts[index] = ("%d at %s"):format(levels[index].count, book.money(levels[index].price, currency))
	end
	parts[#parts + 1] = levels[DEPTH + 1] and "and more"
	return title .. ": " .. (parts[1] and table.concat(parts, "; ") or "none")
end

local function depth(item)
	local market = command.read("/market/" .. Gateway.escape(item))
	local lines = {
		command.heading(text.item(item)),
		side_of("For sale", market.sells, market.currency),
		side_of("Wanted", market.buys, market.currency),
	}
	lines[#lines + 1] = best("Last sold for", market.last_price, market.currency)
	return table.concat(lines, "\n")
end

local function place(name, words)
	if #words < 4 then
		return ("Use /market %s <item> <count> <price each>"):format(words[1])
	end
	local item = arguments.item(name, table.concat(words, " ", 2, #words - 2))
	local count, price = arguments.count(words[#words - 1]), arguments.amount(words[#words])
	local data = { side = words[1], item = item, count = count, price = price }
	return command.deal("order.placed", name, data, words[1] == "sell" and { [item] = count } or {})
end

local verbs = { buy = place, sell = place }

function verbs.orders(name, words)
	local lines = {}
	for index, order in ipairs((command.player(name) or {}).orders or {}) do
		lines[index] = deals.order(order)
	end
	if not lines[1] then
		return "You have no open orders."
	end
	return paged("Your orders", lines, words[2]) .. "\nCancel one with /market cancel <code>"
end

function verbs.cancel(name, words)
	local order = arguments.deal(words[2] or "", "order", (command.player(name) or {}).orders)
	if not order then
		return "You have no open order with that code. See /market orders."
	end
	return command.deal("order.cancelled", name, { order = order.order }, {})
end

command.register("market", {
	params = "[<page> | <item> | buy|sell <item> <count> <price each> | orders [<page>] | cancel <code>]",
	description = "Buy from and sell to other players",
	privs = { interact = true },
	run = function(name, words)
		if not words[1] or words[1]:find("^%d+$") then
			return overview(words[1])
		elseif verbs[words[1]] then
			return verbs[words[1]](name, words)
		end
		return depth(arguments.item(name, table.concat(words, " ")))
	end,
})
