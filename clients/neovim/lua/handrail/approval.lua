--- An approval waits in the trace until a command answers it, so no keystroke meant for the code can.
local panel = require('handrail.panel')
local preview = require('handrail.preview')
local state = require('handrail.state')

local M = {}

---@class handrail.Answer
---@field decision 'allow'|'always'|'deny'
---@field reason? string
---@field option? string
---@field rejectedHunks? integer[] From 0.

local waiting ---@type thread?

--- Runs in the coroutine of the server's request, and returns once there is an answer.
---@param approval handrail.Approval
---@return handrail.Answer
function M.ask(approval)
  M.withdraw()
  waiting = coroutine.running()
  state.approval = vim.tbl_extend('force', approval, { type = 'question' })
  state.changed()
  panel.open()
  return coroutine.yield()
end

---@param answer handrail.Answer
local function settle(answer)
  local request = waiting
  waiting, state.approval = nil, nil
  state.changed()
  preview.close()
  coroutine.resume(request, answer)
end

---@param text string
local function refuse(text)
  vim.notify('Handrail: ' .. text)
end

---@return integer[]
local function rejected_hunks()
  local indexes = {}
  for number, hunk in ipairs(state.approval.hunks or {}) do
    indexes[#indexes + 1] = hunk.rejected and number - 1 or nil
  end
  return indexes
end

---@param decision 'allow'|'deny'
---@param reason? string
function M.answer(decision, reason)
  if not state.approval then
    return refuse('nothing is waiting for approval.')
  end
  local rejected = rejected_hunks()
  if decision == 'deny' or (#rejected > 0 and #rejected == #state.approval.hunks) then
    settle({ decision = 'deny', reason = reason ~= '' and reason or nil })
  else
    settle({ decision = 'allow', rejectedHunks = #rejected > 0 and rejected or nil })
  end
end

---@return string[]
function M.options()
  return vim.tbl_map(function(option)
    return option.id
  end, state.approval and state.approval.options or {})
end

---@param option string Empty, or one of `options`.
function M.always(option)
  if not state.approval then
    refuse('nothing is waiting for approval.')
  elseif option ~= '' and not vim.list_contains(M.options(), option) then
    refuse(('"always %s" is not on offer for this one.'):format(option))
  elseif (option == '' and not state.approval.always) or #rejected_hunks() > 0 then
    refuse('this one can only be approved once.')
  else
    settle({ decision = 'always', option = option ~= '' and option or nil })
  end
end

--- Rejects one change of the waiting edit, or accepts it again.
---@param number string From 1.
function M.toggle(number)
  local hunk = vim.tbl_get(state, 'approval', 'hunks', tonumber(number))
  if not hunk then
    return refuse(('no waiting edit has a hunk %s.'):format(number))
  end
  hunk.rejected, state.approval.rows = not hunk.rejected, nil
  state.changed()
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
    settle({ decision = 'deny' })
  end
end

return M
