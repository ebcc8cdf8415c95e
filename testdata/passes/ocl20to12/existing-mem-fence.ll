; ARGS: --passes ocl20to12
; The call takes the convention of the module's own declaration.
; CHECK: call void @_Z9mem_fencej(i32 3)
; CHECK: declare void @_Z9mem_fencej(i32)
; CHECK-NOT: @_Z9mem_fencej
define spir_kernel void @k() {
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 3, i32 0, i32 1)
  ret void
}

declare spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32, i32, i32)
declare void @_Z9mem_fencej(i32)
