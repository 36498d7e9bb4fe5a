-- What an admin is told, and what they can do about it.

local import = ...
local deliveries = import("game/deliveries")
local failures = import("game/failures")
local link = import("game/link")
local log = import("client/log")
local news = import("game/news")
local orders = import("game/orders")
local resend = import("game/resend")
local settings = import("game/settings")
local text = import("game/text")

local MOST_HELD = 10
local HELD_BECAUSE = {
	broken = "its `deliver` raised an error (see the log), and is not called again",
	missing = "this server no longer has those goods; it is handed over if they come back",
}

local function held_order(order)
	local event = order.event
	local item, count = orders.goods(order)
	local what = ("%d × %s for %s"):format(count, text.plain(item), event.player)
	return ("The order %s, %s, is paid and held: %s."):format(event.id, what, HELD_BECAUSE[order.state])
end

---@param order Order? Nil for any of several.
local function remedy(order)
	local id = order and order.event.id or "ID"
	-- Tollgate counts a confirmed delivery as handed over, so its id is nothing to refund.
	if order and order.event.goods then
		return ("Bring the item back, or make up for it and type /tollgate settle %s"):format(id)
	end
	local refund = "Refund it with a reversal.ordered: tollgate reverse --world %s %s --reason undelivered"
	return refund:format(settings.world, id) .. ("\nOr give the goods yourself, and type /tollgate settle %s"):format(id)
end

local function wrong_world(problem)
	local words = "The world `%s` does not exist, or the key is not for it, so work is NOT paid: %s.\n"
		.. "Correct tollgate.world in minetest.conf and restart, or make that world and its key. "
		.. "Then type /tollgate resend, which pays for the work meanwhile."
	return words:format(settings.world, text.plain(problem.message))
end

local function add_held(lines)
	local held = {}
	for _, order in pairs(orders.held) do
		table.insert(held, order)
	end
	table.sort(held, function(one, other)
		return one.event.at < other.event.at
	end)
	for index = 1, math.min(#held, MOST_HELD) do
		table.insert(lines, held_order(held[index]))
	end
	if #held > MOST_HELD then
		table.insert(lines, ("Those are the oldest of %d held orders."):format(#held))
	end
	lines[#lines + 1] = held[1] and remedy(#held == 1 and held[1] or nil)
end

--- Empty when all is well.
---@return string[]
local function troubles()
	local lines, problem = {}, link.not_taken or news.problem()
	lines[1] = news.wrong_world() and wrong_world(news.wrong_world())
	if problem and problem ~= news.wrong_world() then
		table.insert(lines, text.plain(problem.message))
	end
	if link.dropped > 0 then
		table.insert(lines, text.count(link.dropped, "event") .. " could not be kept, and will not be paid")
	end
	if failures.last then
		local last = text.plain(failures.last.reason .. ": " .. failures.last.message)
		local count = text.count(failures.count, "event was", "events were")
		table.insert(lines, ("%s rejected, the last as %s. See the log"):format(count, last))
	end
	if failures.are_kept() then
		table.insert(lines, ("Rejected events are in %s. Fix the cause and type /tollgate resend"):format(failures.path))
	end
	add_held(lines)
	return lines
end

local function status()
	local backlog, lines = link.client:backlog(), troubles()
	local head = ("Tollgate world %s: %s"):format(settings.world, lines[1] and "needs attention" or "no problem")
	local waiting = text.count(backlog.events, "event is", "events are")
	local percent = 100 * backlog.bytes / backlog.most_bytes
	table.insert(lines, ("%s waiting, in %.1f%% of the buffer, in %s"):format(waiting, percent, backlog.folder))
	return head .. "\n" .. table.concat(lines, "\n")
end

local function alert(words)
	log.error("%s", words)
	for _, player in ipairs(core.get_connected_players()) do
		if core.check_player_privs(player, "server") then
			core.chat_send_player(player:get_player_name(), words)
		end
	end
end

function news.on_wrong_world(problem)
	alert(wrong_world(problem))
end

function deliveries.on_held(order)
	alert(held_order(order) .. "\n" .. remedy(order))
end

--- An answer that comes later. The server's console has no player, and shows the log.
local function answer(name, words)
	if core.get_player_by_name(name) then
		core.chat_send_player(name, words)
	else
		log.action("%s", words)
	end
end

local verbs = {}

function verbs.token(name, token)
	link.client:check_token(token, function(problem)
		if problem then
			local verdict = problem.is_refusal and "is of no use" or "could not be checked"
			return answer(name, ("That token %s, so the old one stays: %s."):format(verdict, text.plain(problem.message)))
		end
		link.client:set_token(token)
		news.retry_at_once()
		answer(name, "The gateway takes that token, and it is in use. Put it in minetest.conf too.")
	end)
	return true
end

function verbs.resend(name)
	if news.problem() then
		return true, "Nothing was sent, since there is still a problem.\n" .. status()
	end
	local has_begun = resend.begin(function(count)
		answer(name, ("%s queued for the world %s."):format(text.count(count, "event is", "events are"), settings.world))
	end)
	return true, not has_begun and "That is under way." or nil
end

function verbs.settle(_, id)
	local order = orders.held[id]
	if not order then
		return true, "No held order has that id. See /tollgate."
	end
	deliveries.close(order.event.player, id)
	return true, "That order is settled. It is neither handed over nor refunded."
end

core.register_chatcommand("tollgate", {
	params = "[token <token> | resend | settle <order>]",
	description = "Show the economy's problems, change its key, send rejected events again, or close a held order",
	privs = { server = true },
	func = function(name, parameters)
		local verb, word = parameters:match("^%s*(%S*)%s*(.-)%s*$")
		if verb == "" then
			return true, status()
		elseif verbs[verb] and (word == "") == (verb == "resend") then
			return verbs[verb](name, word)
		end
		return false
	end,
})

core.register_on_joinplayer(function(player)
	if core.check_player_privs(player, "server") and troubles()[1] then
		core.chat_send_player(player:get_player_name(), status())
	end
end)
