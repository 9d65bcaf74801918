vim.api.nvim_create_user_command('Handrail', function(args)
  require('handrail.command').run(args)
end, {
  desc = 'Talk to Handrail',
  nargs = '*',
  range = true,
  complete = function(lead, line, position)
    return require('handrail.command').complete(lead, line:sub(1, position))
  end,
})
