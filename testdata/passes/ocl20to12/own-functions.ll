; ARGS: --passes ocl20to12 --target-env opencl1.2
; A definition, and an overload with other parameters, are not the builtin.
; CHECK: call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 3, i32 5, i32 2)
; CHECK-NEXT: call spir_func void @_Z22atomic_work_item_fencef(
; CHECK-NEXT: call spir_func i32 @ctz(
; CHECK-NOT: mem_fence
define spir_kernel void @k() {
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 3, i32 5, i32 2)
  call spir_func void @_Z22atomic_work_item_fencef(float 1.0)
  %n = call spir_func i32 @ctz(i32 4)
  ret void
}

define spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 %f, i32 %o, i32 %s) {
  ret void
}

declare spir_func void @_Z22atomic_work_item_fencef(float)
declare spir_func i32 @ctz(i32)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
