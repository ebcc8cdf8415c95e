; ARGS: --passes ocl20to12 --target-env opencl1.2 --assume-device-fences
define spir_kernel void @k(i32 %scope) {
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 2, i32 5, i32 3) ; error: ocl20-builtin: OCL 2.0 builtin atomic_work_item_fence used in 1.2
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 2, i32 5, i32 %scope) ; error: ocl20-builtin: OCL 2.0 builtin atomic_work_item_fence used in 1.2
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 6, i32 5, i32 2) ; error: ocl20-builtin: OCL 2.0 builtin atomic_work_item_fence used in 1.2
  ret void
}

declare spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32, i32, i32)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
