--- What goes with a prompt: the file, the selected lines and their diagnostics.
local buffers = require('handrail.buffers')
local windows = require('handrail.windows')

local M = {}

local MAX_DIAGNOSTICS = 10

---@class handrail.Attachment
---@field kind 'file'|'selection'|'diagnostic'
---@field path string
---@field startLine? integer
---@field endLine? integer
---@field message? string

---@param root string
---@param range? { first: integer, last: integer } Lines of the current buffer.
---@return handrail.Attachment[]
function M.attachments(root, range)
  local window = windows.editing()
  local buffer = window and vim.api.nvim_win_get_buf(window)
  local path = buffer and buffers.path_in(root, buffer)
  if not path then
    return {}
  end
  range = buffer == vim.api.nvim_get_current_buf() and range or nil
  local attachments = {
    range and { kind = 'selection', path = path, startLine = range.first, endLine = range.last }
      or { kind = 'file', path = path },
  }
  for _, item in ipairs(vim.diagnostic.get(buffer, { severity = { min = vim.diagnostic.severity.WARN } })) do
    local first, last = item.lnum + 1, item.end_lnum + 1
    if #attachments <= MAX_DIAGNOSTICS and (not range or (first <= range.last and last >= range.first)) then
      table.insert(
        attachments,
        { kind = 'diagnostic', path = path, startLine = first, endLine = last, message = item.message }
      )
    end
  end
  return attachments
end

return M
