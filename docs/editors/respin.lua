-- respin for Neovim 0.7 and later. Copy this file to ~/.config/nvim/plugin/.

local views, client_id = {}, nil

-- The server sends the optimised IR when it is asked to, and again whenever that changes.
local function show_ir(_, ir)
  local buffer = views[ir.source]
  if not (buffer and vim.api.nvim_buf_is_valid(buffer)) then
    buffer = vim.api.nvim_create_buf(false, true)
    vim.bo[buffer].filetype = 'llvm'
    views[ir.source] = buffer
  end
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(ir.text, '\n'))
  if ir.requested ~= false and vim.fn.bufwinid(buffer) == -1 then
    vim.cmd('vertical botright sbuffer ' .. buffer .. ' | wincmd p')
  end
end

local function attach(event)
  if not (client_id and vim.lsp.get_client_by_id(client_id)) then
    -- A header alone does not start the server, as it may have nothing to do with OpenCL.
    if event.file:match('%.h$') then return end
    local capabilities = vim.lsp.protocol.make_client_capabilities()
    capabilities.experimental = { optimizedIr = true }
    client_id = (vim.lsp.start or vim.lsp.start_client)({
      name = 'respin',
      cmd = { 'respin', 'lsp' },
      root_dir = vim.fn.getcwd(),
      capabilities = capabilities,
      handlers = { ['respin/optimizedIr'] = show_ir },
    })
  end
  if client_id then vim.lsp.buf_attach_client(event.buf, client_id) end
end

vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile' }, {
  pattern = { '*.cl', '*.ll', '*.clh', '*.h' },
  callback = attach,
})

vim.api.nvim_create_user_command('RespinIr', function()
  local place = { line = vim.fn.line('.') - 1, character = 0 }
  local command = { command = 'respin.showOptimizedIr', arguments = { vim.uri_from_bufnr(0), place } }
  local client = client_id and vim.lsp.get_client_by_id(client_id)
  if not client then return vim.notify('respin is not running') end
  client.rpc.request('workspace/executeCommand', command, function(failure)
    if failure then vim.schedule(function() vim.notify(failure.message) end) end
  end)
end, { desc = 'Show the optimised IR of the function at the cursor' })
