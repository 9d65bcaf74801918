local M = {}

local TIMEOUT_MS = 10000

---@param client vim.lsp.Client
local function check_models(client)
  local response = client:request_sync('handrail/models', vim.empty_dict(), TIMEOUT_MS)
  if not response then
    vim.health.error('The model server gave no answer in time.')
  elseif response.err then
    vim.health.error(response.err.message)
  elseif #response.result.models == 0 then
    vim.health.warn('The model server has no model.', 'Run :Handrail pull-model for one that suits this machine.')
  else
    vim.health.ok(('Model: %s (%d installed)'):format(response.result.current or 'none', #response.result.models))
  end
end

function M.check()
  vim.health.start('Handrail')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or later is needed.')
  end
  local config = vim.deepcopy(vim.lsp.config.handrail)
  if not require('handrail').options then
    vim.health.warn('The plugin is not set up.', "Call require('handrail').setup().")
  end
  if vim.fn.executable(config.cmd[1]) == 0 then
    return vim.health.error(
      ('`%s` was not found.'):format(config.cmd[1]),
      "Install Node 20 or later and run `npm ci` in Handrail's folder, or give `cmd` to setup()."
    )
  end
  config.root_dir = require('handrail.state').root or vim.fn.getcwd()
  local client = vim.lsp.get_client_by_id(vim.lsp.start(config, { attach = false, silent = true }) or -1)
  vim.wait(TIMEOUT_MS, function()
    return not client or client.initialized or client:is_stopped()
  end)
  if client and client.initialized then
    vim.health.ok(('Server %s: %s'):format(client.server_info.version, table.concat(config.cmd, ' ')))
    check_models(client)
  else
    vim.health.error(('`%s` did not start.'):format(table.concat(config.cmd, ' ')))
  end
  vim.health.info('Log: ' .. vim.lsp.log.get_filename())
end

return M
