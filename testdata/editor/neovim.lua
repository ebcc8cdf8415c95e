-- Drives Neovim as a user would. The test has written the files, and opens `kérnel one.cl`.

local function await(what, test)
  assert(vim.wait(120000, test, 10), what .. ': ' .. vim.inspect(vim.diagnostic.get()))
end

local function shows(buffer, expected)
  await(expected, function()
    local found = vim.tbl_map(function(d)
      return ('%s %d:%d'):format(d.code or d.user_data.lsp.code, d.lnum, d.col)
    end, vim.diagnostic.get(buffer))
    return table.concat(found, ', ') == expected
  end)
end

local function ask(method, line, character)
  local params = {
    textDocument = { uri = vim.uri_from_bufnr(0) },
    position = { line = line, character = character },
  }
  return select(2, next(vim.lsp.buf_request_sync(0, 'textDocument/' .. method, params, 120000))).result
end

local function ir_has(text)
  await(text, function()
    local buffer = vim.fn.winbufnr(2)
    return buffer > 0 and table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false)):find(text, 1, true) ~= nil
  end)
end

local function run()
  local kernel = vim.api.nvim_get_current_buf()
  vim.o.hidden = true
  -- Neovim's columns are bytes, so this one has been through the protocol's units and back.
  shows(kernel, 'invalid-opencl-c 2:22')
  vim.api.nvim_buf_set_text(kernel, 2, 22, 2, 26, { 'gain(2)' })
  shows(kernel, 'divergent-barrier 3:27')
  vim.api.nvim_buf_set_lines(kernel, 3, 4, false, { '  barrier(CLK_LOCAL_MEM_FENCE);' })
  shows(kernel, '')

  assert(ask('hover', 1, 12).contents.value:find('barriers: 1', 1, true))
  assert(ask('documentSymbol', 0, 0)[1].name == 'k')
  local definition = ask('definition', 2, 22)[1] -- in the name, in either encoding
  vim.api.nvim_win_set_cursor(0, { 3, 0 })
  vim.cmd('RespinIr')
  ir_has('store i32 6,')

  vim.cmd('edit ' .. vim.fn.fnameescape(vim.uri_to_fname(definition.uri)))
  local header = vim.api.nvim_get_current_buf()
  vim.cmd('%s/3/5/')
  ir_has('store i32 10,')
  vim.cmd('%s/5/five/')
  shows(header, 'invalid-opencl-c 0:36')
  shows(kernel, 'invalid-opencl-c 0:1')
end

vim.schedule(function()
  local ok, message = xpcall(run, debug.traceback)
  io.stdout:write(ok and 'done' or message)
  vim.cmd('qall!')
end)
