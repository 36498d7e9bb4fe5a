-- The buttons at the foot of a form that has pages.

---@param y number
---@param page integer
---@param pages integer
---@return string formspec
return function(y, page, pages)
	local parts = {}
	if page > 1 then
		table.insert(parts, ("button[0.5,%g;2,0.8;page_%d;Back]"):format(y, page - 1))
	end
	if page < pages then
		table.insert(parts, ("button[2.7,%g;2,0.8;page_%d;More]"):format(y, page + 1))
	end
	table.insert(parts, ("button_exit[12,%g;2,0.8;close;Close]"):format(y))
	return table.concat(parts)
end
