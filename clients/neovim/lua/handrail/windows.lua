local M = {}

---@param buffer integer
---@return boolean
function M.is_file(buffer)
  return vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].buftype == '' and vim.api.nvim_buf_get_name(buffer) ~= ''
end

--- The window that the user edits in: the current one, the previous one, or any other.
---@return integer?
function M.editing()
  local candidates = { vim.api.nvim_get_current_win(), vim.fn.win_getid(vim.fn.winnr('#')) }
  return vim.iter(vim.list_extend(candidates, vim.api.nvim_tabpage_list_wins(0))):find(function(window)
    return vim.bo[vim.api.nvim_win_get_buf(window)].buftype == ''
  end)
end

--- The window of this tab page that shows a buffer.
---@param buffer integer?
---@return integer?
function M.showing(buffer)
  local window = buffer and vim.fn.bufwinid(buffer) or -1
  return window ~= -1 and window or nil
end

--- Gives the scratch buffer of that name. `prepare` runs when it is new, or was deleted and is made again.
---@param name string
---@param prepare fun(buffer: integer)
---@return integer
function M.scratch(name, prepare)
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_get_name(buffer) == name then
      if vim.api.nvim_buf_is_loaded(buffer) and vim.b[buffer].handrail then
        return buffer
      end
      vim.api.nvim_buf_delete(buffer, { force = true })
    end
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, name)
  vim.b[buffer].handrail = true
  prepare(buffer)
  return buffer
end

--- Opens a split without the gutter, and without entering it.
---@param buffer integer
---@param place vim.api.keyset.win_config
---@return integer
function M.split(buffer, place)
  local window = vim.api.nvim_open_win(buffer, false, place)
  local options = {
    number = false,
    relativenumber = false,
    signcolumn = 'no',
    foldcolumn = '0',
    foldenable = false,
    colorcolumn = '',
    list = false,
    spell = false,
    conceallevel = 0,
    scrolloff = 0,
    wrap = true,
    linebreak = true,
    breakindent = true,
    winfixwidth = true,
    winfixbuf = true,
    fillchars = 'eob: ',
  }
  for name, value in pairs(options) do
    vim.wo[window][0][name] = value
  end
  return window
end

---@param file string
---@param line? integer
function M.jump(file, line)
  local buffer = vim.fn.bufadd(file)
  vim.bo[buffer].buflisted = true
  local window = M.showing(buffer) or M.editing() or vim.api.nvim_open_win(buffer, false, { split = 'left' })
  vim.api.nvim_set_current_win(window)
  vim.cmd.buffer({ count = buffer, mods = { hide = true } })
  if line then
    vim.api.nvim_win_set_cursor(window, { math.max(1, math.min(line, vim.api.nvim_buf_line_count(buffer))), 0 })
  end
end

return M
