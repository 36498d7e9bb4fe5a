-- Words for players. Amounts stay decimal text throughout.

local import = ...
local utf8 = import("client/utf8")

local text = {}

local LONGEST_BYTES = 200

--- Text from a player or the gateway, on one line and with none of the engine's colour or translation codes.
---@param most_bytes integer?
function text.plain(value, most_bytes)
	local line = tostring(value):gsub("%c", " ")
	local kept = line:sub(1, utf8.valid_length(line:sub(1, most_bytes or LONGEST_BYTES)))
	return #kept < #line and kept .. "..." or kept
end

--- An id such as "third_slot", as "Third slot".
function text.title(id)
	return (text.plain(id):gsub("_", " "):gsub("^%l", string.upper))
end

--- Such as "1 event" or "2 events".
---@param many string? Where adding an s will not do.
function text.count(number, one, many)
	return ("%d %s"):format(number, number == 1 and one or many or one .. "s")
end

--- Every digit, with commas between the thousands. A fraction has two decimals, or as many more as it needs.
---@param amount string
function text.exact(amount)
	local sign, whole, digits = amount:match("^(-?)(%d+)%.?(%d-)0*$")
	local fraction = digits == "" and "" or "." .. digits .. (#digits == 1 and "0" or "")
	return sign .. whole:reverse():gsub("%d%d%d", "%0,"):gsub(",$", ""):reverse() .. fraction
end

--- Such as "45 s" or "2 h 5 min", rounded up.
function text.duration(seconds)
	local minutes = math.ceil(seconds / 60)
	if seconds <= 59 then
		return ("%d s"):format(math.max(math.ceil(seconds), 1))
	elseif minutes < 60 then
		return ("%d min"):format(minutes)
	elseif minutes < 48 * 60 then
		return (("%d h %d min"):format(math.floor(minutes / 60), minutes % 60):gsub(" 0 min", ""))
	end
	return ("%d days"):format(math.ceil(minutes / (24 * 60)))
end

--- Cut to two decimals, unless nothing would be left.
---@param amount string
function text.short(amount)
	local cut = amount:match("^-?%d+%.%d%d")
	return text.exact(cut and cut:find("[1-9]") and cut or amount)
end

--- The game's name for an item, in the player's language.
function text.item(name)
	local description = core.registered_items[name] and ItemStack(name):get_short_description() or ""
	return description ~= "" and description ~= name and description or text.title(name:match("[^:]*$"))
end

--- What an action was done to: "dig.default:stone" is Stone. A crop goes without its stage.
function text.subject(action)
	local verb, name = action:match("^([^.]*)%.(.+)$")
	return text.item(verb == "harvest" and name:gsub("_%d+$", "") or name or action)
end

--- Such as "dig Stone".
function text.action(action)
	local verb = action:match("^([^.]*)%..")
	return (verb and text.plain(verb) .. " " or "") .. text.subject(action)
end

return text
