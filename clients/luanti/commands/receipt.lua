-- Why the last payout was what it was. All of it is in the feed's event, so this needs no request.

local import = ...
local book = import("game/book")
local command = import("commands/command")
local news = import("game/news")
local text = import("game/text")

-- Steps 1 to 14 of docs/steps.md.
local STEPS = {
	"this block paid a moment ago",
	"you have done much of this lately",
	"the zone is {zone}",
	"you have worked this area a lot",
	"it is night",
	"your health is low",
	"the dimension",
	"you wear no armour",
	"your practice at this job",
	"a rush is on",
	"varied work",
	"your rank is {rank}",
	"your mastery",
	"boosters and bonuses",
}
local SKIPS = {
	afk = "you were idle; look around or change direction",
	banned = "you are banned from the economy",
	placed_block = "a player had placed that block",
	reused_block = "you had placed that block before",
	block_cooldown = "that spot has paid too recently",
	no_profession = "it is work for the job {profession}",
	rank_too_low = "it pays from the rank {rank}",
	resident_dead = "you have died in your town, and have not joined another",
}
-- These come with most steps that a player takes, and would hide the skip that they wonder about.
local UNREMARKABLE = { no_pay = true, unknown_action = true }

-- By name, for online players: their last `receipt`, and any `skip` since.
local latest = {}

local function fill(words, values)
	return (words:gsub("{(%a+)}", function(key)
		return text.plain(values[key] or "normal")
	end))
end

local function explain(receipt)
	local count = receipt.count and (" × %d"):format(receipt.count) or ""
	local lines = {
		command.heading(("%s%s, as %s"):format(text.action(receipt.action), count, book.job_name(receipt.profession))),
		("Base pay %s%s"):format(text.exact(receipt.base), count),
	}
	for step, factor in ipairs(receipt.factors) do
		if factor ~= "1" then
			table.insert(lines, ("× %s: %s"):format(factor, fill(STEPS[step], receipt.evidence or {})))
		end
	end
	if receipt.clamped then
		table.insert(lines, ("Varied work has a limit, so in all × %s"):format(receipt.multiplier))
	end
	if receipt.cut then
		table.insert(lines, ("- %s: past today's limit"):format(text.exact(receipt.cut)))
	end
	if receipt.tax ~= "0" then
		table.insert(lines, ("- %s: tax"):format(text.exact(receipt.tax)))
	end
	local employer = receipt.company and ", owed to you by " .. text.plain(receipt.company) or ""
	table.insert(lines, ("= %s and %s XP%s"):format(book.money(receipt.net, receipt.currency), receipt.xp, employer))
	return lines
end

core.register_chatcommand("receipt", {
	description = "Show how your last pay was worked out",
	func = function(name)
		local last = latest[name] or {}
		local lines = last.receipt and explain(last.receipt) or { "You have not been paid since you joined." }
		local skip = last.skip
		if skip then
			local why = SKIPS[skip.reason] and fill(SKIPS[skip.reason], skip.args or {}) or text.plain(skip.message)
			table.insert(lines, ("Not paid since then: %s, as %s."):format(text.action(skip.action), why))
		end
		return true, table.concat(lines, "\n")
	end,
})

news.on("payout.*", function(event)
	local last = latest[event.player]
	if last and event.type == "payout.issued" then
		last.receipt, last.skip = event.data, nil
	elseif last and event.type == "payout.skipped" and not UNREMARKABLE[event.data.reason] then
		last.skip = event.data
	end
end)

core.register_on_joinplayer(function(player)
	latest[player:get_player_name()] = {}
end)

core.register_on_leaveplayer(function(player)
	latest[player:get_player_name()] = nil
end)
