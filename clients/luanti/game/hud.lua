-- A panel with the balance and each job's level, the latest pay under the crosshair, and rewards above it.

local import = ...
local Screen = import("game/screen")
local book = import("game/book")
local clock = import("client/clock")
local link = import("game/link")
local news = import("game/news")
local notices = import("game/notices")
local states = import("game/states")
local text = import("game/text")

local GOLD, WHITE, GREY, GREEN, RED = 0xFFD45E, 0xFFFFFF, 0xD0D0D0, 0x9CF27A, 0xFF8F7A
local BOLD = 1
local LEFT, CENTRE, RIGHT = 1, 0, -1
local PANEL_AT, LINES_AT, NOTICES_AT = { x = 1, y = 0.36 }, { x = 0.5, y = 0.62 }, { x = 0.5, y = 0.25 }
local WIDTH, MARGIN, PADDING, ROW, BAR = 200, 16, 12, 24, 6
local MOST_LINES, LINE_S, NOTICE_S = 3, 4, 8
-- A shorter outage is not worth a player's notice.
local DELAY_S = 3
local UNPAID = {
	afk = "Not paid: you are idle",
	banned = "Not paid: you are banned",
	placed_block = "Not paid: this block was placed",
	reused_block = "Not paid: this block was used before",
	resident_dead = "Not paid: you have died in your town",
}
-- The events that can change what the panel shows.
local SHOWN_CHANGES = {
	"payout.issued", "coins.*", "transaction.applied", "trade.made", "order.*", "offer.*", "hold.*", "bid.*",
	"slot.*", "level.*", "rank.*", "xp.gained", "skill.trained",
}

-- By name: the `panel` screen, the `state`, and two tickers. `notices` is apart from `pay`, which would push them out.
local huds = {}
local warning, problem_since

local function label(at, x, y, align, colour, words, style)
	return {
		kind = "text",
		position = at,
		offset = { x = x, y = y },
		alignment = { x = align, y = 1 },
		number = colour,
		text = words,
		style = style or 0,
		z_index = 3,
	}
end

local function box(x, y, width, height, colour, opacity, layer)
	return {
		kind = "image",
		position = PANEL_AT,
		offset = { x = x, y = y },
		alignment = { x = 1, y = 1 },
		scale = { x = width, y = height },
		text = ("[combine:1x1^[noalpha^[colorize:#%06x:255^[opacity:%d"):format(colour, opacity),
		z_index = layer,
	}
end

local function draw_panel(hud)
	local left, right, y = -MARGIN - PADDING - WIDTH, -MARGIN - PADDING, PADDING
	local shown, state, hint = {}, hud.state, warning
	if state then
		shown.currency = label(PANEL_AT, left, y, LEFT, GOLD, book.currency_name(), BOLD)
		shown.balance = label(PANEL_AT, right, y, RIGHT, GOLD, text.short(state.balance), BOLD)
		y = y + ROW + BAR
		local has_job = false
		for index, slot in ipairs(state.slots) do
			if slot.profession then
				local level, share = book.progress(state, slot.profession)
				shown["job" .. index] = label(PANEL_AT, left, y, LEFT, WHITE, book.job_name(slot.profession))
				shown["level" .. index] = label(PANEL_AT, right, y, RIGHT, GREY, level)
				shown["track" .. index] = box(left, y + ROW, WIDTH, BAR, WHITE, 60, 1)
				shown["bar" .. index] = box(left, y + ROW, math.max(math.floor(WIDTH * share), 1), BAR, GREEN, 255, 2)
				y, has_job = y + ROW + BAR + PADDING, true
			end
		end
		hint = hint or (not has_job and "Type /jobs to find work")
	end
	if hint then
		shown.hint = label(PANEL_AT, left, y, LEFT, warning and RED or GREY, hint)
		y = y + ROW + BAR
	end
	if state or hint then
		shown.panel = box(left - PADDING, 0, WIDTH + 2 * PADDING, y + 2, 0x10141C, 175, 0)
	end
	hud.panel:show(shown)
end

--- A few lines, newest first, each of which goes after `lasts_s`.
local function new_ticker(player, at, lasts_s)
	return { screen = Screen.new(player), at = at, lasts_s = lasts_s, lines = {} }
end

local function step_ticker(ticker, now)
	local lines = ticker.lines
	while #lines > 0 and lines[#lines].ends_at <= now do
		lines[#lines], ticker.has_changed = nil, true
	end
	if ticker.has_changed then
		local shown = {}
		for index, line in ipairs(lines) do
			shown[index] = label(ticker.at, 0, (index - 1) * ROW, CENTRE, line.colour, line.words, BOLD)
		end
		ticker.has_changed = false
		ticker.screen:show(shown)
	end
end

---@param which "pay"|"notices"|nil
local function add_line(name, colour, words, which)
	local ticker = huds[name] and huds[name][which or "pay"]
	if ticker then
		local lines = ticker.lines
		local is_repeat = colour == GREY and lines[1] and lines[1].words == words
		table.insert(lines, 1, { colour = colour, words = words, ends_at = clock.seconds() + ticker.lasts_s })
		table.remove(lines, is_repeat and 2 or MOST_LINES + 1)
		ticker.has_changed = true
	end
end

local function current_warning(now)
	problem_since = news.problem() and (problem_since or now) or nil
	if link.not_taken or news.wrong_world() then
		return "Work is not paid just now"
	end
	return problem_since and now - problem_since >= DELAY_S and "Pay will come later" or nil
end

core.register_globalstep(function()
	local now, before = clock.seconds(), warning
	warning = current_warning(now)
	for _, hud in pairs(huds) do
		step_ticker(hud.pay, now)
		step_ticker(hud.notices, now)
		if warning ~= before then
			draw_panel(hud)
		end
	end
end)

core.register_on_joinplayer(function(player)
	local hud = {
		panel = Screen.new(player),
		pay = new_ticker(player, LINES_AT, LINE_S),
		notices = new_ticker(player, NOTICES_AT, NOTICE_S),
	}
	huds[player:get_player_name()] = hud
	draw_panel(hud)
end)

core.register_on_leaveplayer(function(player)
	huds[player:get_player_name()] = nil
end)

states.on_read(function(name, state)
	huds[name].state = state
	draw_panel(huds[name])
end)

--- An event can move the coins of others than its own player.
local function touch_all_in(event)
	local data = event.data or {}
	states.touch(event.player)
	states.touch(data.buyer)
	states.touch(data.seller)
	for _, move in ipairs(event.type:find("^coins") and { data } or data.moves or {}) do
		states.touch(move.from.owner)
		states.touch(move.to.owner)
	end
end

for _, event_type in ipairs(SHOWN_CHANGES) do
	news.on(event_type, touch_all_in)
end

news.on("payout.issued", function(event)
	local receipt = event.data
	if huds[event.player] and (receipt.net ~= "0" or receipt.cut) then
		local is_fine = receipt.net:sub(1, 1) == "-"
		local amount = (is_fine and "" or "+") .. text.short(receipt.net) .. " " .. book.currency_name(receipt.currency)
		local note = receipt.cut and " (today's limit)" or ""
		add_line(event.player, is_fine and RED or GOLD, amount .. "   " .. text.subject(receipt.action) .. note)
	end
end)

news.on("payout.skipped", function(event)
	if UNPAID[event.data.reason] then
		add_line(event.player, GREY, UNPAID[event.data.reason])
	end
end)

function notices.on_told(name, words)
	add_line(name, GREEN, words, "notices")
end

news.on("level.reached", function(event)
	add_line(event.player, GREEN, ("%s level %d!"):format(book.skill_name(event.data.skill), event.data.level))
end)

news.on("rank.reached", function(event)
	add_line(event.player, GREEN, ("%s %s!"):format(text.title(event.data.rank), book.job_name(event.data.profession)))
end)
