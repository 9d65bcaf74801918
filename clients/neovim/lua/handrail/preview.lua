--- A side-by-side diff in a tab page of its own. It opens only when asked for.
local M = {}

local ANSWER_KEYS = { ga = 'approve', gA = 'always', gd = 'deny' }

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

---@param name string
---@param path string
---@param text string
---@param keys table<string, string>
---@return integer
local function side(name, path, text, keys)
  local buffer = vim.api.nvim_create_buf(false, true)
  pcall(vim.api.nvim_buf_set_name, buffer, ('handrail://%s/%s'):format(name, path))
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(text:gsub('\r?\n$', ''), '\r?\n'))
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].bufhidden = 'wipe'
  vim.bo[buffer].filetype = vim.filetype.match({ filename = path, buf = buffer }) or ''
  vim.keymap.set('n', 'q', M.close, { buffer = buffer, nowait = true, desc = 'Close the diff' })
  for key, command in pairs(keys) do
    vim.keymap.set('n', key, ('<Cmd>Handrail %s<CR>'):format(command), { buffer = buffer, desc = command })
  end
  return buffer
end

---@param title string
local function compare(title)
  vim.wo[0][0].winbar = title
  vim.cmd.diffthis()
end

---@param path string
---@param before string?
---@param after string?
---@param is_proposed boolean The edit waits for approval.
function M.open(path, before, after, is_proposed)
  local keys = is_proposed and ANSWER_KEYS or {}
  M.close()
  origin = vim.api.nvim_get_current_win()
  vim.cmd('tab sbuffer ' .. side('before', path, before or '', keys))
  tab = vim.api.nvim_get_current_tabpage()
  compare('Before')
  vim.api.nvim_open_win(side('after', path, after or '', keys), true, { split = 'right' })
  compare(is_proposed and 'After, all hunks · ga approves · gd denies · q closes' or 'Now · q closes')
end

return M
