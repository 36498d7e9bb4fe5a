local import = ...
local arguments = import("commands/arguments")
local book = import("game/book")
local command = import("commands/command")
local news = import("game/news")
local text = import("game/text")

local MOST_PAGES = 100000

command.register("balance", {
	params = "[<player>]",
	description = "Show a wallet",
	run = function(name, words)
		local owner = words[1] and arguments.player_name(words[1]) or name
		local state = command.player(owner)
		if not state and owner ~= name then
			return ("Nobody called %s has played here. Capitals count."):format(owner)
		end
		state = state or { balance = "0", balances = {}, debt = "0" }
		local others = {}
		for currency, amount in pairs(state.balances) do
			if currency ~= book.rules.payout.currency and amount ~= "0" then
				table.insert(others, ", " .. book.money(amount, currency))
			end
		end
		table.sort(others)
		local held = state.escrow and state.escrow.balances[book.rules.payout.currency] or "0"
		return ("%s %s%s.%s%s%s"):format(
			owner == name and "You have" or owner .. " has",
			book.money(state.balance),
			table.concat(others),
			held ~= "0" and (" Another %s is in open orders and offers."):format(book.money(held)) or "",
			state.debt ~= "0" and (" %s is owed."):format(book.money(state.debt)) or "",
			state.frozen and " The wallet is frozen." or ""
		)
	end,
})

command.register("pay", {
	params = "<player> <amount>",
	description = "Give coins to another player",
	privs = { interact = true },
	run = function(name, words)
		if #words ~= 2 then
			return "Use /pay <player> <amount>"
		end
		-- Tollgate refuses a name that it has never seen, and makes no player of it.
		local to, amount = arguments.player_name(words[1]), arguments.amount(words[2])
		local fee = ""
		for _, event in ipairs(command.request("coins.transferred", name, { to = to, amount = amount }).events) do
			if event.type == "coins.moved" and event.data.to.owner == "fee:transfer" then
				fee = (", and a fee of %s"):format(text.exact(event.data.amount))
			end
		end
		return ("You paid %s %s%s."):format(to, book.money(amount), fee)
	end,
})

news.on("coins.moved", function(event)
	local moved = event.data
	if moved.reason == "transfer" and moved.from.kind == "player" and core.get_player_by_name(moved.to.owner) then
		local amount = book.money(moved.amount, moved.currency)
		core.chat_send_player(moved.to.owner, ("%s paid you %s."):format(text.plain(moved.from.owner), amount))
	end
end)

command.register("baltop", {
	params = "[<page>]",
	description = "Show the richest players",
	run = function(name, words)
		local page = command.whole(words[1], "page", MOST_PAGES)
		local board = command.read(("/leaderboards/wealth?page=%d&player=%s"):format(page, name))
		local pages = math.max(board.pages, 1)
		command.whole(words[1], "page", pages)
		local lines = { command.heading(("The richest (page %d of %d)"):format(page, pages)) }
		for _, entry in ipairs(board.entries) do
			table.insert(lines, ("%d. %s: %s"):format(entry.rank, text.plain(entry.player), book.money(entry.score)))
		end
		if board.me then
			table.insert(lines, ("You are number %d of %d."):format(board.me.rank, board.total))
		end
		return table.concat(lines, "\n")
	end,
})
