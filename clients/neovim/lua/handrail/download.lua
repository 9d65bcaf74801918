--- Gets a model, with its progress in the trace, and makes it the one in use.
local panel = require('handrail.panel')
local server = require('handrail.server')
local state = require('handrail.state')

local M = {}

local TOKEN = 'handrail-download'

---@param progress? { text: string, percent: number? }
local function show(progress)
  state.download = progress and vim.tbl_extend('force', progress, { type = 'download' })
  state.changed()
end

---@param name string
local function start(name)
  if state.download then
    return panel.tell('A model is being downloaded. Wait for it, or use :Handrail stop.', 'warning')
  end
  local listener = vim.api.nvim_create_autocmd('LspProgress', {
    pattern = 'report',
    callback = function(event)
      local params = event.data.params
      if params.token == TOKEN then
        show({ text = params.value.message, percent = params.value.percentage })
      end
    end,
  })
  local function ended()
    vim.api.nvim_del_autocmd(listener)
    show(nil)
  end
  show({ text = 'Downloading ' .. name })
  panel.open(true)
  server.request('handrail/pullModel', { model = name, workDoneToken = TOKEN }, function()
    ended()
    state.model = name
    panel.tell(('%s is ready, and is now the model.'):format(name))
  end, ended)
end

---@param name string Empty to be asked, with the suggested model filled in.
function M.pull(name)
  if name ~= '' then
    return start(name)
  end
  server.request('handrail/models', {}, function(result)
    vim.ui.input({ prompt = 'Download the model: ', default = result.suggested }, function(typed)
      if vim.trim(typed or '') ~= '' then
        start(vim.trim(typed))
      end
    end)
  end)
end

return M
