---@brief
---
--- Handrail, a coding agent for the models you run yourself. This file works without the plugin.
---
--- `:[range]LspHandrail ask TEXT` sends a prompt. The trace is a diagnostic, and hover shows all of it with the diff.
--- Approve, deny, cancel and undo are code actions, and also arguments of `:LspHandrail`.
--- Settings go in `init_options`.

local ROOT_MARKERS = { '.handrail.json', '.git' }

--- Neovim reports a stale edit as applied, and at version 0 applies it over whatever was typed since.
---@param err lsp.ResponseError?
---@param params lsp.ApplyWorkspaceEditParams
---@param context lsp.HandlerContext
---@return lsp.ApplyWorkspaceEditResult
local function apply_fresh_edit(err, params, context)
  for _, change in ipairs(params.edit.documentChanges or {}) do
    local document = change.textDocument
    if document and type(document.version) == 'number' then
      local buffer = vim.uri_to_bufnr(document.uri)
      if not vim.api.nvim_buf_is_loaded(buffer) or vim.lsp.util.buf_versions[buffer] ~= document.version then
        return { applied = false, failureReason = 'The buffer changed after the edit was made.' }
      end
    end
  end
  return vim.lsp.handlers['workspace/applyEdit'](err, { edit = params.edit }, context)
end

--- Neovim's own dialog opens in mid-word and takes the next keys as its answer. Without it, code actions are used.
---@return nil, lsp.ResponseError
local function decline_dialog()
  return nil, vim.lsp.rpc_response_error(vim.lsp.protocol.ErrorCodes.MethodNotFound)
end

--- A message that overflows the command line would wait for a key, so it floats until the cursor moves.
---@param params lsp.ShowMessageParams
local function show_message(_, params)
  if #params.message < vim.v.echospace and not params.message:find('\n') then
    vim.cmd.redraw()
    vim.notify(params.message)
  else
    vim.lsp.util.open_floating_preview(vim.split(params.message, '\n'), '', { focus = false, border = 'single' })
  end
end

---@param params lsp.CodeActionParams
---@return lsp.Diagnostic[]
local function diagnostics_at(params)
  local found = {}
  for _, item in ipairs(vim.diagnostic.get(vim.uri_to_bufnr(params.textDocument.uri))) do
    if item.lnum <= params.range['end'].line and item.end_lnum >= params.range.start.line then
      found[#found + 1] = vim.tbl_get(item, 'user_data', 'lsp') or {
        range = { start = { line = item.lnum, character = 0 }, ['end'] = { line = item.end_lnum, character = 0 } },
        message = item.message,
        severity = item.severity,
        source = item.source,
      }
    end
  end
  return found
end

--- Neovim tells each server of its own diagnostics only, and "Fix with Handrail" is for everyone else's.
---@param client vim.lsp.Client
local function share_diagnostics(client)
  local request = client.request
  client.request = function(self, method, params, ...)
    if method == 'textDocument/codeAction' then
      params = vim.deepcopy(params)
      params.context.diagnostics = diagnostics_at(params)
    end
    return request(self, method, params, ...)
  end
end

---@param client vim.lsp.Client
---@param buffer integer
local function add_command(client, buffer)
  local commands = client.server_capabilities.executeCommandProvider.commands
  if not vim.list_contains(commands, 'ask') then
    return -- The plugin is in use.
  end
  vim.api.nvim_buf_create_user_command(buffer, 'LspHandrail', function(args)
    local name, text = args.args:match('^(%S+)%s*(.*)$')
    local arguments = {}
    if name == 'consult' then
      arguments[1], text = text:match('^(%S*)%s*(.*)$')
    end
    if (name == 'ask' or name == 'consult') and text ~= '' then
      local file = vim.api.nvim_buf_get_name(buffer)
      vim.list_extend(arguments, args.range > 0 and { file, args.line1, args.line2 } or { file })
    end
    table.insert(arguments, text)
    client:exec_cmd({ title = name, command = name, arguments = arguments }, { bufnr = buffer })
  end, {
    desc = 'Send a command to Handrail',
    nargs = '+',
    range = true,
    complete = function(lead)
      return vim.tbl_filter(function(name)
        return vim.startswith(name, lead) and not name:find('.', 1, true)
      end, commands)
    end,
  })
end

---@type vim.lsp.Config
return {
  cmd = { 'handrail', 'lsp' },
  root_dir = function(buffer, on_dir)
    on_dir(vim.fs.root(buffer, ROOT_MARKERS) or vim.fn.getcwd())
  end,
  -- `apply_fresh_edit` needs the version that only this form of edit carries.
  capabilities = { workspace = { workspaceEdit = { documentChanges = true } } },
  handlers = {
    ['workspace/applyEdit'] = apply_fresh_edit,
    ['window/showMessage'] = show_message,
    ['window/showMessageRequest'] = decline_dialog,
  },
  on_init = share_diagnostics,
  on_attach = add_command,
}
