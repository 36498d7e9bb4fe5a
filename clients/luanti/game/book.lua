-- The world's rule book and its jobs, as last read.

local import = ...
local clock = import("client/clock")
local link = import("game/link")
local text = import("game/text")

---@class Book
---@field rules table? Nil until the first read.
---@field version integer?
---@field jobs table[] The professions with their actions, in the book's order.
---@field on_change fun() Called when another version has been read.
local book = { jobs = {}, on_change = function() end }

-- Reading a large book takes part of a step, so commands cannot make it happen more often than this.
book.FRESH_S = 5

local waiting, fresh_until = {}, 0

local function finish(problem)
	local callbacks = waiting
	waiting, fresh_until = {}, problem and 0 or clock.seconds() + book.FRESH_S
	for _, callback in ipairs(callbacks) do
		callback(not problem, problem)
	end
end

local function read_jobs(body, jobs, page)
	link.client:read("/professions?page=" .. page, function(listed, problem)
		if not listed then
			return finish(problem)
		end
		for _, job in ipairs(listed.professions) do
			table.insert(jobs, job)
		end
		if page < listed.pages then
			return read_jobs(body, jobs, page + 1)
		end
		book.rules, book.version, book.jobs = body.rules, body.version, jobs
		book.rules.items = book.rules.items or {}
		book.on_change()
		finish()
	end)
end

---@param callback fun(is_read: boolean, problem: Problem?)
function book.refresh(callback)
	if clock.seconds() < fresh_until then
		return core.after(0, callback, true)
	end
	table.insert(waiting, callback)
	if #waiting == 1 then
		link.client:read("/rules", function(body, problem)
			if body and body.version ~= book.version then
				return read_jobs(body, {}, 1)
			end
			finish(problem)
		end)
	end
end

local function named(entries, id)
	local entry = entries and entries[id]
	return entry and entry.name and text.plain(entry.name) or text.title(id)
end

local function preset()
	local progression = book.rules and book.rules.progression
	return progression and progression.presets[progression.preset] or {}
end

function book.job_name(id)
	return named(book.rules and book.rules.professions, id)
end

function book.skill_name(id)
	return named(preset().skills, id)
end

function book.loot_name(id)
	return named(book.rules and book.rules.loot, id)
end

---@return table<string, table> entries Empty for a table that the book lacks.
function book.loot_entries(id)
	local loot = book.rules and book.rules.loot and book.rules.loot[id]
	return loot and loot.entries or {}
end

function book.achievement_name(id)
	return named(preset().achievements, id)
end

local function quest_in(own, id)
	return own and own.atlas and own.atlas.quests and own.atlas.quests[id]
end

--- A goal, or a quest of the preset or of one that it includes.
---@return table?
function book.goal(id)
	local goal = book.rules and book.rules.goals and book.rules.goals[id] or quest_in(preset(), id)
	for _, include in ipairs(preset().includes or {}) do
		goal = goal or quest_in(book.rules.progression.presets[include.preset], id)
	end
	return goal
end

--- The name of a currency, or of the world's own.
function book.currency_name(id)
	return named(book.rules and book.rules.currencies, id or book.rules and book.rules.payout.currency or "coin")
end

--- Such as "1,250.50 Coin".
function book.money(amount, currency)
	return text.exact(amount) .. " " .. book.currency_name(currency)
end

local function skill_of(job)
	for id, skill in pairs(preset().skills or {}) do
		if table.indexof(skill.professions or {}, job) > 0 then
			return id
		end
	end
end

local function share(xp, from, to)
	return to and math.min(math.max((tonumber(xp) - tonumber(from)) / (tonumber(to) - tonumber(from)), 0), 1) or 1
end

--- How far a player has come in a job: by the level of the skill that it trains, or else by its rank.
---@return string label, number share Of the way to the next.
function book.progress(state, job)
	local id = skill_of(job)
	local skill = (state.skills or {})[id]
	if skill then
		local levels = (preset().curves or {})[preset().skills[id].curve] or preset().levels
		local from = levels and levels.xp[skill.level - levels.first] or 0
		return "Level " .. skill.level, share(skill.xp, from, skill.next_level_xp)
	end
	local held = state.professions[job] or { xp = "0" }
	local rank = book.rules and book.rules.ranks[held.rank]
	return text.title(held.rank or ""), share(held.xp, rank and rank.xp or 0, held.next_rank_xp)
end

return book
