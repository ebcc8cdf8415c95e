; ARGS: --passes ocl20to12
define spir_kernel void @k() {
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 3, i32 0, i32 1) ; error: builtin-conflict: must be a function of type `void (i32)`
  ret void
}

declare spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32, i32, i32)
declare void @_Z9mem_fencej(i64)
