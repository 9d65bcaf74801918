--- Keeps buffers and the disk in step.
local panel = require('handrail.panel')
local windows = require('handrail.windows')

local M = {}

local WARNINGS = {
  deleted = '%s was deleted. Its buffer still holds the old text.',
  conflict = '%s changed on disk. Its buffer keeps your unsaved text; :edit! loads the file.',
}

--- Resolves links, also for a file that does not exist.
---@param file string
---@return string
local function real(file)
  return vim.fs.normalize(vim.fn.resolve(file), { expand_env = false })
end

---@param root string
---@param buffer integer
---@return string? path Absent unless the buffer is a file under `root`.
function M.path_in(root, buffer)
  return windows.is_file(buffer) and vim.fs.relpath(real(root), real(vim.api.nvim_buf_get_name(buffer))) or nil
end

--- Shares every buffer of the workspace, those without a filetype too, so that no unsaved typing goes unseen.
---@param client vim.lsp.Client
function M.attach_all(client)
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if client.root_dir and M.path_in(client.root_dir, buffer) then
      vim.lsp.buf_attach_client(buffer, client.id)
    end
  end
end

--- Follows the disk with none of Neovim's questions, whatever 'autoread' is. Unsaved typing stays.
---@param buffer integer
---@return string? reason See `v:fcs_reason`.
local function follow_disk(buffer)
  local is_blank = not vim.bo[buffer].modified and table.concat(vim.fn.getbufline(buffer, 1, 2), '\n') == ''
  if is_blank and vim.fn.getfsize(vim.api.nvim_buf_get_name(buffer)) > 0 then
    -- The file may be new, and `:checktime` always asks about that.
    vim.api.nvim_buf_call(buffer, function()
      vim.cmd.edit({ mods = { silent = true } })
    end)
    return nil
  end
  local reason
  local answer = vim.api.nvim_create_autocmd('FileChangedShell', {
    buffer = buffer,
    callback = function()
      reason = vim.v.fcs_reason
      vim.v.fcs_choice = (vim.bo[buffer].modified or WARNINGS[reason]) and '' or 'reload'
    end,
  })
  vim.cmd('silent! checktime ' .. buffer)
  vim.api.nvim_del_autocmd(answer)
  return reason
end

--- Looks at every buffer of the workspace, since a command can change any file.
---@param root string
function M.refresh(root)
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    local path = M.path_in(root, buffer)
    local warning = path and WARNINGS[follow_disk(buffer)]
    if warning and vim.bo[buffer].buflisted then
      panel.tell(warning:format(path), 'warning')
    end
  end
end

---@param uri string
---@return boolean saved
function M.save(uri)
  local buffer = vim.uri_to_bufnr(uri)
  return windows.is_file(buffer)
    and pcall(vim.api.nvim_buf_call, buffer, function()
      vim.cmd.update({ mods = { silent = true } })
    end)
    and not vim.bo[buffer].modified
end

return M
