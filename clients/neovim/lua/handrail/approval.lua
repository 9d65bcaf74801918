--- An approval waits in the trace until a command answers it, so no keystroke meant for the code can.
local panel = require('handrail.panel')
local preview = require('handrail.preview')
local state = require('handrail.state')

local M = {}

local waiting ---@type thread?

--- Runs in the coroutine of the server's request, and returns once there is an answer.
---@param approval handrail.Approval
---@return { decision: string, reason: string? }
function M.ask(approval)
  M.withdraw()
  waiting = coroutine.running()
  state.approval = vim.tbl_extend('force', approval, { type = 'question' })
  state.changed()
  panel.open()
  return coroutine.yield()
end

---@param decision 'allow'|'always'|'deny'
---@param reason? string
local function settle(decision, reason)
  local request = waiting
  waiting, state.approval = nil, nil
  state.changed()
  preview.close()
  coroutine.resume(request, { decision = decision, reason = reason })
end

---@param decision 'allow'|'always'|'deny'
---@param reason? string
function M.answer(decision, reason)
  if not state.approval then
    vim.notify('Handrail: nothing is waiting for approval.')
  elseif decision == 'always' and not state.approval.always then
    vim.notify('Handrail: this one can only be approved once.')
  else
    settle(decision, reason ~= '' and reason or nil)
  end
end

--- Asks for a reason when none is given. Escape then leaves the approval open.
---@param given string
function M.deny(given)
  local asked = state.approval
  if given ~= '' or not asked then
    return M.answer('deny', given)
  end
  vim.ui.input({ prompt = 'Deny. Tell the model why (optional): ' }, function(reason)
    if reason and state.approval == asked then
      M.answer('deny', reason)
    end
  end)
end

--- Drops an approval that the server no longer waits for.
function M.withdraw()
  if state.approval then
    settle('deny')
  end
end

return M
