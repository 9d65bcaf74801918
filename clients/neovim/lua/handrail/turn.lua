--- One turn, from its prompt to its result.
local approval = require('handrail.approval')
local buffers = require('handrail.buffers')
local diagnostics = require('handrail.diagnostics')
local input = require('handrail.input')
local panel = require('handrail.panel')
local server = require('handrail.server')
local state = require('handrail.state')

local M = {}

---@class handrail.Prompt
---@field text string
---@field attachments? handrail.Attachment[]
---@field model? string
---@field root string

--- Prompts for other workspaces, which wait for this one's turns to end.
local elsewhere = {} ---@type handrail.Prompt[]

local function send_waiting()
  local waiting, note = elsewhere, ('The run in %s ended: %s.'):format(state.root, state.status())
  elsewhere = {}
  vim.iter(waiting):each(M.send)
  if #waiting > 0 then
    panel.tell(note)
  end
end

local function ended()
  state.end_turn()
  buffers.refresh(state.root)
  if state.turns == 0 then
    approval.withdraw()
    diagnostics.release()
    send_waiting()
  end
end

--- Starts a turn, after any that is running.
---@param prompt handrail.Prompt
function M.send(prompt)
  server.enter(prompt.root)
  if prompt.root ~= state.root then
    elsewhere[#elsewhere + 1] = prompt
    return panel.tell(('This is for %s, so it is sent when the run here ends.'):format(prompt.root))
  end
  state.conversation = state.conversation or ('%s-%d'):format(os.date('%Y%m%d-%H%M%S'), vim.uv.hrtime() % 1e9)
  state.turns = state.turns + 1
  panel.open(true)
  local choices = { conversationId = state.conversation, model = state.model, mode = state.mode }
  server.request('handrail/prompt', vim.tbl_extend('keep', prompt, choices), ended, function()
    ended()
    input.keep(prompt.text)
    panel.tell('Your prompt is kept: :Handrail opens it.')
  end)
end

--- Adds to the running turn, or starts one.
---@param prompt handrail.Prompt
function M.steer(prompt)
  if state.turns == 0 or prompt.root ~= state.root then
    return M.send(prompt)
  end
  local addition = { text = prompt.text, attachments = prompt.attachments, conversationId = state.conversation }
  panel.open(true)
  server.request('handrail/steer', addition, function(result)
    if not result.accepted then
      M.send(prompt)
    end
  end, function()
    input.keep(prompt.text)
  end)
end

--- Sends the prompt of a "Fix with Handrail" code action.
---@param prompt handrail.Prompt
function M.fix(prompt)
  M.send(vim.tbl_extend('force', prompt, { root = server.workspace() }))
end

function M.stop()
  for _, prompt in ipairs(elsewhere) do
    input.keep(prompt.text)
  end
  elsewhere = {}
  server.request('handrail/cancel', {})
end

---@param event handrail.Entry
function M.on_event(event)
  if event.conversationId ~= state.conversation then
    return
  end
  state.record(event)
  if event.type == 'command' or event.type == 'stale' or (event.type == 'change' and event.by == 'edit') then
    buffers.refresh(state.root)
  elseif event.type == 'result' or (event.type == 'decision' and state.approval and state.approval.id == event.id) then
    approval.withdraw()
  end
end

return M
