local M = {}

---@class handrail.Options
---@field cmd? string[] Starts the server. By default the build beside this plugin, else `handrail lsp`.
---@field settings? table<string, any> Handrail's settings, such as `host` and `model`.

---@type handrail.Options? Absent until `setup` has run.
M.options = nil

---@param options? handrail.Options
function M.setup(options)
  if vim.fn.has('nvim-0.11') == 0 then
    error('Handrail needs Neovim 0.11 or later.', 0)
  end
  options = options or {}
  for key in pairs(options) do
    if key ~= 'cmd' and key ~= 'settings' then
      error(('Handrail has no option "%s". It takes `cmd` and `settings`.'):format(key), 0)
    end
  end
  vim.validate('cmd', options.cmd, 'table', true)
  vim.validate('settings', options.settings, 'table', true)
  M.options = options
  -- A plugin manager that adds this folder late does not source it.
  vim.cmd.runtime('plugin/handrail.lua')
  require('handrail.lsp').enable(options)
end

--- A few words on what Handrail is doing; empty before the first prompt. They never hold the model's text.
---@return string
function M.statusline()
  local status = require('handrail.state').status()
  return status == '' and '' or 'Handrail: ' .. status
end

return M
