--- One turn, from its prompt to its result.
local approval = require('handrail.approval')
local buffers = require('handrail.buffers')
local input = require('handrail.input')
local panel = require('handrail.panel')
local server = require('handrail.server')
local state = require('handrail.state')

local M = {}

---@class handrail.Prompt
---@field text string
---@field attachments? handrail.Attachment[]
---@field model? string

local function ended()
  state.end_turn()
  buffers.refresh(state.root)
  if state.turns == 0 then
    approval.withdraw()
  end
end

--- Starts a turn, after any that is running.
---@param prompt handrail.Prompt
function M.send(prompt)
  state.conversation = state.conversation or ('%s-%d'):format(os.date('%Y%m%d-%H%M%S'), vim.uv.hrtime() % 1e9)
  state.turns = state.turns + 1
  panel.open()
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
  if state.turns == 0 then
    return M.send(prompt)
  end
  server.request('handrail/steer', { text = prompt.text }, function(result)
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
  server.follow_workspace()
  M.send(vim.tbl_extend('force', prompt, { root = state.root }))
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
