--- Turns entries into rows of the trace. Text is only ever highlighted, never interpreted or concealed.
local M = {}

---@class handrail.Row
---@field chunks { [1]: string, [2]: string? }[] Text and highlight group.
---@field path? string A file to jump to.
---@field line? integer
---@field entry? handrail.Entry

local DIM, GOOD, WARN, BAD = 'Comment', 'DiagnosticOk', 'DiagnosticWarn', 'DiagnosticError'
local MARKS = {
  running = { '… ', 'DiagnosticInfo' },
  ok = { '✓ ', GOOD },
  failed = { '✗ ', BAD },
  refused = { '✗ ', WARN },
  denied = { '⊘ ', WARN },
  cancelled = { '■ ', DIM },
}
local STATUS_GROUPS = { done = GOOD, answered = GOOD, failed = BAD, cancelled = DIM }
local DIFF_GROUPS = { ['+'] = 'Added', ['-'] = 'Removed', ['@'] = DIM }

---@param ms number
---@return string
local function duration(ms)
  if ms < 1000 then
    return ('%d ms'):format(ms)
  elseif ms < 60000 then
    return (ms < 10000 and '%.1f s' or '%.0f s'):format(ms / 1000)
  end
  return ('%d min %d s'):format(ms / 60000, ms % 60000 / 1000)
end

---@param text string?
---@return string[]
local function lines(text)
  return (text or ''):find('%S') and vim.split(text:gsub('\r\n', '\n'), '\n', { trimempty = true }) or {}
end

---@param rows handrail.Row[]
---@param ... { [1]: string, [2]: string? }
---@return handrail.Row
local function add(rows, ...)
  rows[#rows + 1] = { chunks = { ... } }
  return rows[#rows]
end

---@param rows handrail.Row[]
---@param prefix string
---@param text string?
---@param group? string
local function add_text(rows, prefix, text, group)
  for _, line in ipairs(lines(text)) do
    add(rows, { prefix .. line, group })
  end
end

---@param rows handrail.Row[]
---@param diff string?
local function add_diff(rows, diff)
  local number
  for _, line in ipairs(lines(diff)) do
    local sign, hunk = line:sub(1, 1), tonumber(line:match('^@@ %S+ %+(%d+)'))
    number = hunk or number
    if number then
      add(rows, { '  ' .. line, DIFF_GROUPS[sign] }).line = number
      number = number + ((sign == '+' or sign == ' ') and 1 or 0)
    end
  end
end

---@type table<string, fun(rows: handrail.Row[], entry: handrail.Entry)>
local DRAW = {}

function DRAW.start(rows, entry)
  add_text(rows, '> ', entry.text, 'Title')
end

DRAW.steer = DRAW.start

function DRAW.notice(rows, entry)
  add_text(rows, '', entry.text, entry.level == 'warning' and WARN or 'DiagnosticInfo')
end

function DRAW.activity(rows, entry)
  add(rows, MARKS.running, { entry.text, DIM })
end

function DRAW.reply(rows, entry)
  if #lines(entry.thinking) > 0 then
    add(rows, { entry.unfolded and 'Thinking ▾' or 'Thinking ▸', DIM })
    add_text(rows, '  ', entry.unfolded and entry.thinking or nil, DIM)
  end
  local in_code = false
  for _, line in ipairs(lines(entry.text)) do
    local is_fence = line:find('^%s*```') ~= nil
    in_code = in_code ~= is_fence
    add(rows, { line, is_fence and DIM or in_code and 'String' or nil })
  end
end

function DRAW.step(rows, entry)
  local time = entry.ms and ' · ' .. duration(entry.ms) or ''
  local fold = (entry.diff or entry.output or '') == '' and '' or entry.unfolded and ' ▾' or ' ▸'
  add(rows, MARKS[entry.state], { entry.verb .. ' ' }, { entry.target, 'Directory' }, { time .. fold, DIM })
  add_text(rows, '  ', entry.reason, DIM)
  add_text(rows, '  ', entry.outcome, entry.state ~= 'ok' and MARKS[entry.state][2] or nil)
  if entry.unfolded then
    add_diff(rows, entry.diff)
    add_text(rows, '  │ ', entry.output, DIM)
  end
end

function DRAW.checklist(rows, entry)
  for _, item in ipairs(entry.items) do
    add(rows, { (item.done and '[x] ' or '[ ] ') .. item.text, item.done and DIM or nil })
  end
end

function DRAW.review(rows, entry)
  for _, finding in ipairs(entry.findings) do
    add_text(rows, '  • ', finding, WARN)
  end
end

function DRAW.result(rows, entry)
  add(rows, { '' })
  add(rows, { entry.status, STATUS_GROUPS[entry.status] or WARN }, { ' · ' .. duration(entry.ms), DIM })
  add_text(rows, '', not entry.repeats and entry.summary or nil)
  for _, path in ipairs(entry.changedFiles) do
    add(rows, { '  → ', DIM }, { path, 'Directory' }).path = path
  end
  add(rows, { '' })
end

function DRAW.question(rows, entry)
  add(rows, { '' })
  add(rows, { '? ', WARN }, { entry.title, 'Title' })
  add_text(rows, '  ', entry.reason, DIM)
  add_text(rows, '  $ ', entry.command)
  add_text(rows, '  in ', entry.cwd ~= '.' and entry.cwd or nil, DIM)
  add_text(rows, '  ', entry.url)
  add_text(rows, '  ! ', entry.danger, BAD)
  add_diff(rows, entry.diff)
  local answers = 'approve' .. (entry.always and ' | always' or '') .. ' | deny' .. (entry.diff and ' | diff' or '')
  add(rows, { ':Handrail ' .. answers, WARN })
end

function DRAW.welcome(rows)
  add_text(rows, '', 'Ask a question or describe a change:\n  :Handrail TEXT')
  add(rows, { '' })
  add_text(rows, '', 'In this window, i writes a prompt\nand g? lists the other keys.', DIM)
end

---@param entry handrail.Entry
---@return handrail.Row[]
function M.of(entry)
  if not entry.rows then
    entry.rows = {}
    if DRAW[entry.type] then
      DRAW[entry.type](entry.rows, entry)
    end
    for _, row in ipairs(entry.rows) do
      row.entry, row.path, row.line = entry, row.path or entry.path, row.line or entry.line
    end
  end
  return entry.rows
end

return M
