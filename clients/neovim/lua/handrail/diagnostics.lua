--- Gives the server the errors that Neovim's other language servers and linters find in the files of a run.
local buffers = require('handrail.buffers')
local state = require('handrail.state')

local M = {}

local POLL_MS, LIMIT_MS = 50, 25000
--- A language server may say nothing about a file that is still clean, so silence for this long is its answer.
local QUIET_MS = 1200

local loaded_here = {} ---@type integer[]

--- Waits in the coroutine of the server's request, while the user goes on typing.
---@param deadline integer
---@param holds fun(): boolean
---@return boolean
local function wait(deadline, holds)
  local request = coroutine.running()
  repeat
    vim.defer_fn(function()
      coroutine.resume(request)
    end, POLL_MS)
    coroutine.yield()
  until holds() or vim.uv.now() > deadline
  return holds()
end

---@param uri string
---@return integer? buffer Absent when there is no such file.
local function load(uri)
  if not vim.uv.fs_stat(vim.uri_to_fname(uri)) then
    return nil
  end
  local buffer = vim.uri_to_bufnr(uri)
  if not vim.api.nvim_buf_is_loaded(buffer) then
    pcall(vim.fn.bufload, buffer)
    loaded_here[#loaded_here + 1] = buffer
  end
  return buffer
end

--- The buffer's other language servers, those that are still starting included.
---@param buffer integer
---@return vim.lsp.Client[]
local function servers(buffer)
  return vim.tbl_filter(function(client)
    return client.name ~= 'handrail' and not client:is_stopped()
  end, vim.lsp.get_clients({ bufnr = buffer, _uninitialized = true }))
end

--- Asks for something, so that the answer shows that the server has read the text.
---@param client vim.lsp.Client
---@param buffer integer
---@return fun(): boolean answered
local function rouse(client, buffer)
  local asked, answered = false, false
  return function()
    if client.initialized and not asked then
      -- Neovim pulls diagnostics only for a buffer that is in a window.
      local pulls = client:supports_method('textDocument/diagnostic', buffer)
      local method = pulls and 'textDocument/diagnostic' or 'textDocument/documentSymbol'
      local params = { textDocument = vim.lsp.util.make_text_document_params(buffer) }
      asked = true
      answered = not client:supports_method(method, buffer)
        or not client:request(method, params, function(...)
          answered = true
          return pulls and vim.lsp.diagnostic.on_diagnostic(...)
        end, buffer)
    end
    return answered or client:is_stopped()
  end
end

---@param changed integer[]
---@return boolean
local function catch_up(changed)
  local deadline, heard, answers = vim.uv.now() + LIMIT_MS, vim.uv.now(), {}
  local listener = vim.api.nvim_create_autocmd('DiagnosticChanged', {
    callback = function(event)
      heard = vim.list_contains(changed, event.buf) and vim.uv.now() or heard
    end,
  })
  local is_quiet = wait(deadline, function()
    for _, buffer in ipairs(changed) do
      for _, client in ipairs(servers(buffer)) do
        local key = buffer .. ' ' .. client.id
        answers[key] = answers[key] or rouse(client, buffer)
        heard = answers[key]() and heard or vim.uv.now()
      end
    end
    -- With no server at all, only one that is about to start is waited for.
    return vim.uv.now() - heard > (next(answers) and QUIET_MS or QUIET_MS / 4)
  end)
  vim.api.nvim_del_autocmd(listener)
  return is_quiet
end

--- Gives null when the servers did not catch up in time, since old errors would pass for new ones.
---@param uris string[]
---@return { errors: table[] }|vim.NIL
function M.errors(uris)
  buffers.refresh(state.root or vim.fn.getcwd())
  local asked, changed, errors = {}, {}, {}
  for _, uri in ipairs(uris) do
    local buffer = load(uri)
    asked[uri] = buffer
    if buffer and vim.b[buffer].handrail_checked ~= vim.b[buffer].changedtick then
      changed[#changed + 1] = buffer
    end
  end
  if #changed > 0 and not catch_up(changed) then
    return vim.NIL
  end
  for uri, buffer in pairs(asked) do
    if vim.api.nvim_buf_is_loaded(buffer) then
      vim.b[buffer].handrail_checked = vim.b[buffer].changedtick
      for _, item in ipairs(vim.diagnostic.get(buffer, { severity = vim.diagnostic.severity.ERROR })) do
        errors[#errors + 1] = { uri = uri, line = item.lnum + 1, message = item.message, source = item.source }
      end
    end
  end
  return { errors = errors }
end

--- Unloads the buffers that were loaded here, unless the user has turned to them.
function M.release()
  for _, buffer in ipairs(loaded_here) do
    if vim.api.nvim_buf_is_loaded(buffer) and not vim.bo[buffer].buflisted and #vim.fn.win_findbuf(buffer) == 0 then
      pcall(vim.api.nvim_buf_delete, buffer, { unload = true })
    end
  end
  loaded_here = {}
end

return M
