; ARGS: --passes ocl20to12 --target-env opencl1.2 --assume-device-fences
; CHECK-LABEL: define spir_kernel void @k(
define spir_kernel void @k(i32 %order) {
; seq_cst across the device.
; CHECK-NEXT: call spir_func void @_Z9mem_fencej(i32 2)
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 2, i32 5, i32 2)
; An unknown order counts as seq_cst.
; CHECK-NEXT: call spir_func void @_Z9mem_fencej(i32 3)
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 3, i32 %order, i32 2)
  ret void
}

declare spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32, i32, i32)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
