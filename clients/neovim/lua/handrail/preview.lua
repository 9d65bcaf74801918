--- A side-by-side diff in a tab page of its own. It opens only when asked for.
local M = {}

local KEYS = { ga = 'approve', gA = 'always', gd = 'deny' }

local tab ---@type integer?
local origin ---@type integer?

function M.close()
  if tab and vim.api.nvim_tabpage_is_valid(tab) then
    if tab == vim.api.nvim_get_current_tabpage() then
      pcall(vim.api.nvim_set_current_win, origin)
    end
    pcall(vim.cmd.tabclose, vim.api.nvim_tabpage_get_number(tab))
  end
  tab = nil
end

---@param path string
---@param text string
---@return integer
local function side(path, text)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(text:gsub('\r?\n$', ''), '\r?\n'))
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].bufhidden = 'wipe'
  vim.bo[buffer].filetype = vim.filetype.match({ filename = path, buf = buffer }) or ''
  vim.keymap.set('n', 'q', M.close, { buffer = buffer, nowait = true, desc = 'Close the diff' })
  for key, name in pairs(KEYS) do
    vim.keymap.set('n', key, ('<Cmd>Handrail %s<CR>'):format(name), { buffer = buffer, desc = name })
  end
  return buffer
end

---@param title string
local function compare(title)
  vim.wo[0][0].winbar = title:gsub('%%', '%%%%')
  vim.cmd.diffthis()
end

---@param path string
---@param before string?
---@param after string?
---@param keys string Named above the new text.
function M.open(path, before, after, keys)
  M.close()
  origin = vim.api.nvim_get_current_win()
  vim.cmd('tab sbuffer ' .. side(path, before or ''))
  tab = vim.api.nvim_get_current_tabpage()
  compare(path .. ' before')
  vim.api.nvim_open_win(side(path, after or ''), true, { split = 'right' })
  compare('after · ' .. keys)
end

return M
