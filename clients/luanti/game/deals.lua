-- Tells players what came of their sales, orders and offers.

local import = ...
local book = import("game/book")
local items = import("game/items")
local news = import("game/news")
local states = import("game/states")
local text = import("game/text")

local deals = {}

local MOST_LINES = 8
local ENDINGS = {
	accepted = "was accepted",
	declined = "was declined",
	cancelled = "was cancelled",
	expired = "has run out",
	reversed = "was undone by an admin",
	frozen = "was closed, since the wallet is frozen",
	too_many_fills = "met too many others, so the rest was cancelled",
}

local function ending(reason)
	return ENDINGS[reason] or "was closed, since the economy has changed"
end

--- What a player types for an order or an offer, whose id is too long and may be any text.
function deals.code(id)
	return core.sha1(id):sub(1, 6)
end

--- Such as "3 × Bread at 25 Coin each".
function deals.priced(deal)
	return ("%s at %s each"):format(items.counted(deal.item, deal.count), book.money(deal.price, deal.currency))
end

function deals.order(order)
	return ("%s to %s %s"):format(deals.code(order.order), order.side, deals.priced(order))
end

function deals.offer_made(offer)
	local words = "You offer %s %s for %s (offer %s)."
	return words:format(text.plain(offer.to), items.lots(offer.give), items.lots(offer.want), deals.code(offer.offer))
end

function deals.offer_received(offer)
	local words, code = "%s offers you %s for %s. Type /trade accept %s or /trade decline %s", deals.code(offer.offer)
	return words:format(text.plain(offer.from), items.lots(offer.give), items.lots(offer.want), code, code)
end

local OUTCOMES = {
	["item.sold"] = function(sale)
		return ("You sold %s for %s."):format(items.counted(sale.item, sale.count), book.money(sale.price, sale.currency))
	end,
	["trade.made"] = function(trade)
		if trade.resting == "sell" then
			return ("You bought %s."):format(deals.priced(trade))
		end
		local fee = trade.fee ~= "0" and (", less a fee of %s"):format(text.exact(trade.fee)) or ""
		return ("You sold %s%s."):format(deals.priced(trade), fee)
	end,
	["order.opened"] = function(order)
		return ("Your order %s is open."):format(deals.order(order))
	end,
	["offer.opened"] = deals.offer_made,
}

--- What a request did for the player who sent it. The feed tells them of what closes.
---@param result Result
---@return string? words
function deals.outcome(result)
	local lines = {}
	for _, event in ipairs(result.events) do
		lines[#lines + 1] = OUTCOMES[event.type] and OUTCOMES[event.type](event.data)
	end
	if #lines > MOST_LINES then
		local skipped = ("... and %d more ..."):format(#lines - MOST_LINES + 1)
		return table.concat({ table.concat(lines, "\n", 1, MOST_LINES - 2), skipped, lines[#lines] }, "\n")
	end
	return lines[1] and table.concat(lines, "\n")
end

local function tell(name, words)
	if core.get_player_by_name(name) then
		core.chat_send_player(name, words)
	end
end

news.on("order.filled", function(event)
	local fill = event.data
	local rest = fill.left == 0 and "It is complete" or ("%d to go"):format(fill.left)
	local verb = fill.side == "buy" and "bought" or "sold"
	tell(event.player, ("Your order %s %s %s. %s."):format(deals.code(fill.order), verb, deals.priced(fill), rest))
end)

news.on("order.closed", function(event)
	tell(event.player, ("Your order %s %s."):format(deals.order(event.data), ending(event.data.reason)))
end)

news.on("offer.received", function(event)
	tell(event.player, deals.offer_received(event.data))
end)

news.on("offer.closed", function(event)
	local offer = event.data
	local code, how = deals.code(offer.offer), ending(offer.reason)
	tell(event.player, ("Your offer %s to %s %s."):format(code, text.plain(offer.to), how))
	tell(offer.to, ("The offer %s from %s %s."):format(code, text.plain(event.player), how))
end)

news.on("goods.recovered", function(event)
	local moved = event.data
	if moved.reason == "repayment" and moved.from.kind == "player" then
		local words = "%s went to make up for goods that you kept when an admin undid a deal."
		tell(moved.from.owner, words:format(items.counted(moved.item, moved.count)))
	end
end)

-- By name, for those whose state has not been read since they joined.
local has_just_joined = {}

core.register_on_joinplayer(function(player)
	has_just_joined[player:get_player_name()] = true
end)

-- An offer that came while the player was away would run out unseen.
states.on_read(function(name, state)
	local count = 0
	for _, offer in ipairs(has_just_joined[name] and state.offers or {}) do
		count = count + (offer.to == name and 1 or 0)
	end
	has_just_joined[name] = nil
	if count > 0 then
		tell(name, ("You have %s to answer. See /trade."):format(text.count(count, "offer")))
	end
end)

return deals
