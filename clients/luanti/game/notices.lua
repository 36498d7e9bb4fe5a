-- Tells online players of each goal that they complete and each draw of loot, whatever caused it.
--
-- This gives nothing. Tollgate pays the reward, and its items come as deliveries.

local import = ...
local book = import("game/book")
local log = import("client/log")
local news = import("game/news")
local rewards = import("game/rewards")
local text = import("game/text")

local notices = {
	---@type fun(name: string, words: string)
	on_told = function() end,
}

-- One action can complete hundreds of goals, and one order can draw a hundred times.
local MOST_LINES, MOST_PARTS = 5, 4
local GREEN = "#9CF27A"

-- By name: the events that wait for the book, which has their names and rewards.
local waiting = {}
local is_reading = false

--- Each gives its words, and what the book has for the event.
local WORDS = {
	["goal.completed"] = function(data)
		local goal = book.goal(data.goal)
		local reward = goal and rewards.describe(goal.reward, MOST_PARTS)
		local name = goal and goal.name and text.plain(goal.name) or text.title(data.goal)
		return ("Quest complete: %s%s"):format(name, reward and (" (%s)"):format(reward) or ""), goal
	end,
	["loot.drawn"] = function(data)
		local entry = book.loot_entries(data.table)[data.entry]
		local reward = entry and (rewards.describe(entry.reward, MOST_PARTS) or "nothing") or text.title(data.entry)
		return ("%s: %s%s"):format(book.loot_name(data.table), reward, entry and entry.rare and " (rare!)" or ""), entry
	end,
}

local function tell(name, events)
	for index = 1, math.min(#events, MOST_LINES) do
		local words = WORDS[events[index].type](events[index].data)
		core.chat_send_player(name, core.colorize(GREEN, words))
		notices.on_told(name, words)
	end
	if #events > MOST_LINES then
		core.chat_send_player(name, ("... and %s."):format(text.count(#events - MOST_LINES, "more reward")))
	end
end

local function is_all_in_the_book()
	for _, events in pairs(waiting) do
		for index = 1, math.min(#events, MOST_LINES) do
			if not select(2, WORDS[events[index].type](events[index].data)) then
				return false
			end
		end
	end
	return true
end

local function tell_all()
	local all = waiting
	waiting, is_reading = {}, false
	for name, events in pairs(all) do
		log.call(tell, name, events)
	end
end

local function add(event)
	if not core.get_player_by_name(event.player) then
		return
	end
	waiting[event.player] = waiting[event.player] or {}
	table.insert(waiting[event.player], event)
	if is_reading then
		return
	end
	is_reading = true
	book.refresh(function()
		if log.call(is_all_in_the_book) then
			return tell_all()
		end
		-- The book that was read may be a few seconds older than the event.
		core.after(book.FRESH_S, book.refresh, tell_all)
	end)
end

for event_type in pairs(WORDS) do
	news.on(event_type, add)
end

return notices
