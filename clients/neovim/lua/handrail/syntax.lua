--- Colours the code in the trace with Vim's syntax files, which every language has without a plugin.
local M = {}

--- These are among the syntax files, but are scripts with other effects.
local SCRIPTS = { '2html', 'colortest', 'hitest', 'manual', 'nosyntax', 'syncolor', 'synload', 'syntax' }

local known ---@type string[]?
local names = {} ---@type table<string, string|false>

--- The syntax for a code block's label or a file's name. Only an installed one, since the model wrote the label.
---@param label string
---@return string?
function M.named(label)
  if names[label] == nil then
    known = known
      or vim.tbl_filter(function(name)
        return name:find('^[%w_]+$') and not vim.list_contains(SCRIPTS, name)
      end, vim.fn.getcompletion('', 'syntax'))
    local name = vim.list_contains(known, label) and label
      or vim.filetype.match({ filename = label })
      or vim.filetype.match({ filename = 'code.' .. label })
    names[label] = vim.list_contains(known, name) and name
  end
  return names[label] or nil
end

---@param rows handrail.Row[]
---@return { name: string, first: integer, last: integer }[]
local function blocks(rows)
  local found = {}
  for number, row in ipairs(rows) do
    local block = found[#found]
    if block and block.last == number - 1 and block.name == row.syntax then
      block.last = number
    elseif row.syntax then
      found[#found + 1] = { name = row.syntax, first = number, last = number }
    end
  end
  return found
end

---@param buffer integer
---@param rows handrail.Row[]
function M.apply(buffer, rows)
  local wanted, variables = blocks(rows), vim.b[buffer]
  if not vim.g.syntax_on or vim.deep_equal(wanted, variables.handrail_blocks) then
    return
  end
  variables.handrail_blocks = wanted
  local included = variables.handrail_included or {}
  vim.api.nvim_buf_call(buffer, function()
    vim.cmd('silent! syntax clear handrailCode')
    for _, block in ipairs(wanted) do
      if not included[block.name] then
        included[block.name], variables.current_syntax = true, nil
        vim.cmd(('silent! syntax include @handrail_%s syntax/%s.vim'):format(block.name, block.name))
        vim.cmd('syntax sync clear | syntax sync fromstart')
      end
      local region = [[syntax region handrailCode start=/^\%%%dl/ end=/\%%%dl$/ keepend contains=@handrail_%s]]
      vim.cmd(region:format(block.first, block.last, block.name))
    end
  end)
  variables.handrail_included = next(included) and included or nil
end

return M
