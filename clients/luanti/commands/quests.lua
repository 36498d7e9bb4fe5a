-- The player's goals, as their state has them.

local import = ...
local clock = import("client/clock")
local command = import("commands/command")
local footer = import("commands/footer")
local rewards = import("game/rewards")
local text = import("game/text")

local FORM = "tollgate:quests"
local USAGE = "Use /quests or /quests list [page]"
local NONE = "There are no quests for you just now."
local FORM_PAGE, CHAT_PAGE = 6, 10
-- What a row of the form has room for. A row that is cut short has a tooltip.
local NAME_BYTES, ROW_PARTS, MOST_PARTS = 56, 3, 10
local ROW, BAR = 1.3, 3.5
local STATUS_ORDER = { ready = 1, active = 2, available = 3, completed = 4, locked = 5 }
local RESET_ORDER = { daily = 1, weekly = 2, never = 3 }
local STATUS_WORDS = { ready = "Ready to hand in", available = "Not started", completed = "Done", locked = "Locked" }

-- By name, for each open form: a table that stands for it, since it may be closed while its goals are read.
local forms = {}

local function is_before(one, other)
	if one.place ~= other.place then
		return one.place < other.place
	end
	return one.id < other.id
end

--- What can be worked on comes first, and of that what resets soonest.
---@return table[] goals As the state has them, with `id`, and `left_s` for one that resets.
local function goals_of(name)
	local state, goals = command.player(name) or {}, {}
	for id, goal in pairs(state.goals or {}) do
		goal.id, goal.place = id, (STATUS_ORDER[goal.status] or 9) * 10 + (RESET_ORDER[goal.reset] or 9)
		goal.left_s = goal.resets_at and clock.unix_s(goal.resets_at) - clock.unix_s(state.as_of)
		table.insert(goals, goal)
	end
	table.sort(goals, is_before)
	return goals
end

--- With the step that a quest is at.
local function name_of(goal, most_bytes)
	local name = goal.name == goal.id and text.title(goal.id) or goal.name
	for _, step in ipairs(goal.status == "active" and goal.steps or {}) do
		if step.count < step.target then
			return text.plain(step.name and name .. " - " .. step.name or name, most_bytes)
		end
	end
	return text.plain(name, most_bytes)
end

local function progress_of(goal)
	local count, target = text.short(("%.6f"):format(goal.count)), text.exact(("%.0f"):format(goal.target))
	return STATUS_WORDS[goal.status] or ("%s / %s%s"):format(count, target, goal.kind == "streak" and " days" or "")
end

local function reward_of(goal, most)
	local reward = rewards.describe(goal.reward, most)
	return reward and "Reward: " .. reward or "No reward"
end

local function reset_of(goal)
	return goal.left_s and "Resets in " .. text.duration(goal.left_s)
end

local function heading(page, pages)
	return command.heading(pages > 1 and ("Quests (page %d of %d)"):format(page, pages) or "Quests")
end

local function list(name, page_word)
	local goals = goals_of(name)
	if not goals[1] then
		return NONE
	end
	local pages = math.ceil(#goals / CHAT_PAGE)
	local page = command.whole(page_word, "page", pages)
	local lines = { heading(page, pages) }
	for index = (page - 1) * CHAT_PAGE + 1, math.min(page * CHAT_PAGE, #goals) do
		local goal = goals[index]
		local sentences = { name_of(goal) .. ": " .. progress_of(goal), reward_of(goal, MOST_PARTS), reset_of(goal) }
		table.insert(lines, table.concat(sentences, ". ") .. ".")
	end
	return table.concat(lines, "\n")
end

local function add_row(parts, goal, y)
	local function label(x, down, words)
		table.insert(parts, ("label[%g,%g;%s]"):format(x, y + down, core.formspec_escape(words)))
	end
	local share = goal.status == "completed" and 1 or math.min(goal.count / math.max(goal.target, 1), 1)
	table.insert(parts, ("box[0.5,%g;13.5,%g;#00000050]"):format(y, ROW - 0.1))
	table.insert(parts, ("box[10.3,%g;%g,0.12;#FFFFFF40]"):format(y + 0.55, BAR))
	if share > 0 then
		table.insert(parts, ("box[10.3,%g;%.3f,0.12;#9CF27AFF]"):format(y + 0.55, BAR * share))
	end
	local name, reward = name_of(goal, NAME_BYTES), reward_of(goal, ROW_PARTS)
	label(0.7, 0.35, name)
	label(0.7, 0.85, core.colorize("#D0D0D0", reward))
	label(10.3, 0.3, progress_of(goal))
	label(10.3, 0.93, core.colorize("#D0D0D0", reset_of(goal) or ""))
	local in_full = name_of(goal) .. "\n" .. reward_of(goal, MOST_PARTS)
	if in_full ~= name .. "\n" .. reward then
		table.insert(parts, ("tooltip[0.5,%g;9.5,%g;%s]"):format(y, ROW - 0.1, core.formspec_escape(in_full)))
	end
end

local function draw(name, goals, wanted_page)
	local pages = math.ceil(#goals / FORM_PAGE)
	local page, y = math.min(wanted_page, pages), math.min(#goals, FORM_PAGE) * ROW + 1.4
	local parts = {
		("formspec_version[4]size[14.5,%g]"):format(y + 1.2),
		("label[0.5,0.7;%s]"):format(core.formspec_escape(heading(page, pages))),
	}
	for row = 1, math.min(FORM_PAGE, #goals - (page - 1) * FORM_PAGE) do
		add_row(parts, goals[(page - 1) * FORM_PAGE + row], 1.2 + (row - 1) * ROW)
	end
	table.insert(parts, footer(y, page, pages))
	core.show_formspec(name, FORM, table.concat(parts))
end

local function show(name, form, page)
	local goals = goals_of(name)
	if not goals[1] then
		core.close_formspec(name, FORM)
		return NONE
	elseif forms[name] == form then
		draw(name, goals, page)
	end
end

command.register("quests", {
	params = "[list [<page>]]",
	description = "See your quests, their rewards and when they reset",
	run = function(name, words)
		if not words[1] then
			command.online(name)
			forms[name] = {}
			return show(name, forms[name], 1)
		end
		return words[1] == "list" and not words[3] and list(name, words[2]) or USAGE
	end,
})

core.register_on_player_receive_fields(function(player, form_name, fields)
	local name = player:get_player_name()
	local form = form_name == FORM and not fields.quit and forms[name]
	forms[name] = form or nil
	if not form then
		return
	end
	for field in pairs(fields) do
		local page = field:match("^page_([1-9]%d?%d?)$")
		if page then
			command.run(name, function()
				return show(name, form, tonumber(page))
			end)
			break
		end
	end
	return true
end)

core.register_on_leaveplayer(function(player)
	forms[player:get_player_name()] = nil
end)
