; ARGS: -O0
; The default pipeline repairs a 1.x module, and keeps the old declaration.
; CHECK: call spir_func void @_Z9mem_fencej(i32 3)
; CHECK: declare spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope
define spir_kernel void @k() {
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 3, i32 0, i32 1)
  ret void
}

declare spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32, i32, i32)

!opencl.ocl.version = !{!0, !0}
!0 = !{i32 1, i32 2}
