-- Lets a test evaluate Lua in this Neovim: one JSON string a line in, one JSON answer a line out.
local pending = ''

local function answer(channel, line)
  local ok, value = pcall(function()
    local code = vim.json.decode(line)
    return (loadstring('return ' .. code) or assert(loadstring(code)))()
  end)
  vim.fn.chansend(channel, vim.json.encode({ ok = ok, value = value }) .. '\n')
end

vim.fn.stdioopen({
  on_stdin = function(channel, data)
    local lines = vim.split(pending .. table.concat(data, '\n'), '\n')
    pending = table.remove(lines)
    for _, line in ipairs(lines) do
      vim.schedule(function()
        answer(channel, line)
      end)
    end
  end,
})
