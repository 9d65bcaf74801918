--- Keeps buffers and the disk in step.
local panel = require('handrail.panel')
local windows = require('handrail.windows')

local M = {}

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

--- Reloads with none of Neovim's questions, whatever 'autoread' is.
---@param buffer integer
local function reload(buffer)
  if table.concat(vim.api.nvim_buf_get_lines(buffer, 0, 2, false), '\n') == '' then
    -- The file may be new, and `:checktime` always asks about that.
    vim.api.nvim_buf_call(buffer, function()
      vim.cmd.edit({ mods = { silent = true } })
    end)
    return
  end
  local answer = vim.api.nvim_create_autocmd('FileChangedShell', {
    buffer = buffer,
    callback = function()
      vim.v.fcs_choice = 'reload'
    end,
  })
  vim.cmd('silent! checktime ' .. buffer)
  vim.api.nvim_del_autocmd(answer)
end

--- Follows a change on disk. Unsaved typing stays.
---@param root string
---@param path string
---@param on_disk_only boolean The change cannot have gone through the buffer.
function M.refresh(root, path, on_disk_only)
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if M.path_in(root, buffer) == path then
      if not vim.uv.fs_stat(vim.fs.joinpath(root, path)) then
        panel.tell(path .. ' was deleted. Its buffer still holds the old text.', 'warning')
      elseif not vim.bo[buffer].modified then
        reload(buffer)
      elseif on_disk_only then
        panel.tell(path .. ' changed on disk. Its buffer keeps your unsaved text; :edit! loads the file.', 'warning')
      end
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
