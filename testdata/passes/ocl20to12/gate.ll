; ARGS: --passes ocl20to12
; A 2.0 module passes through.
; UNCHANGED
define spir_kernel void @k() {
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 3, i32 0, i32 1)
  ret void
}

declare spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32, i32, i32)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
