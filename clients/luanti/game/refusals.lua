-- Why a request did nothing, in a player's words.

local import = ...
local book = import("game/book")
local clock = import("client/clock")
local text = import("game/text")

local function time_left(event, stamp)
	return text.duration(clock.unix_s(stamp) - clock.unix_s(event.at))
end

local WORDS = {
	insufficient_funds = function(args, event)
		if args.holder and args.holder ~= event.player then
			return ("%s has too little to pay for that."):format(text.plain(args.holder))
		end
		return ("That takes %s, and you have %s."):format(book.money(args.amount, args.currency), text.exact(args.balance))
	end,
	unknown_player = function(args)
		return ("Nobody called %s has played here. Capitals count."):format(text.plain(args.player))
	end,
	self_transfer = function()
		return "You cannot pay yourself."
	end,
	already_selected = function()
		return "You have that job already."
	end,
	not_selected = function()
		return "You do not have that job."
	end,
	no_free_slot = function()
		return "You have as many jobs as you can. Leave one first."
	end,
	on_cooldown = function(args)
		return ("You can do that in %s."):format(text.duration(tonumber(args.wait_s)))
	end,
	booster_active = function(args, event)
		local words = "Your level %s booster has %s left. Until then you can only buy more of that level."
		return words:format(args.level, time_left(event, args["until"]))
	end,
	account_too_new = function(args, event)
		return ("You are new here, and can pay and trade with others in %s."):format(time_left(event, args.ready_at))
	end,
	over_transfer_limit = function(args)
		local limit = book.money(args.limit, args.currency)
		return ("You can give %s a day, and have given %s today."):format(limit, text.exact(args.sent))
	end,
	wallet_frozen = function()
		return "Your wallet is frozen. Please ask an admin."
	end,
	player_banned = function(args)
		return ("%s is banned from the economy. Please ask an admin."):format(text.plain(args.player))
	end,
	already_owned = function()
		return "You have that already."
	end,
	timer_full = function()
		return "That cannot be extended any further just now."
	end,
	out_of_stock = function(args)
		return ("The shop has %s left."):format(args.left)
	end,
	over_purchase_limit = function(args)
		return ("You can buy %s more of that just now."):format(args.left)
	end,
	not_for_sale = function()
		return "The shop does not deal in that."
	end,
	not_tradable = function(args)
		return ("%s cannot pass between players."):format(text.item(args.asset))
	end,
	self_trade = function(args)
		return args.order and "That would trade with your own order. See /market orders." or "You cannot trade with yourself."
	end,
	already_closed = function()
		return "That is no longer open."
	end,
	too_many_open = function(args)
		local words = ("The limit on open %s is %s."):format(text.plain(args.kind), args.limit)
		return args.limit == "0" and "The market is closed." or words
	end,
}

-- An acceptance moves both players' coins, and these do not say whose limit it met.
local ACCEPTANCE_WORDS = {
	account_too_new = function(args, event)
		return ("One of you is new here, and can pay others in %s."):format(time_left(event, args.ready_at))
	end,
	over_transfer_limit = function(args)
		return ("One of you would give more than the %s that is allowed a day."):format(book.money(args.limit, args.currency))
	end,
}

---@param result Result
---@param request_type string?
---@return string? words Nil where the request was granted.
return function(result, request_type)
	if result.outcome == "applied" then
		return nil
	end
	for _, event in ipairs(result.events) do
		if event.type == "request.refused" then
			local reason = event.data.reason
			local words = request_type == "trade.accepted" and ACCEPTANCE_WORDS[reason] or WORDS[reason]
			return words and words(event.data.args, event) or ("Refused: %s."):format(text.plain(event.data.message))
		end
	end
	return "That did not go through, and nothing was changed. Please tell an admin."
end
