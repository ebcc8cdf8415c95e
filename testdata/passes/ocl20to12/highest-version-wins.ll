; ARGS: --passes ocl20to12
; UNCHANGED
define spir_kernel void @k() {
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 3, i32 0, i32 1)
  ret void
}

declare spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32, i32, i32)

!opencl.ocl.version = !{!0, !1, !0}
!0 = !{i32 1, i32 2}
!1 = !{i32 2, i32 0}
