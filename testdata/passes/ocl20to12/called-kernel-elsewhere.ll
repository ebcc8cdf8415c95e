; ARGS: -O0 --target-env opencl1.2
; Only SPIR's subroutines are `spir_func`.
target triple = "nvptx64-nvidia-nvcl"

; CHECK: define internal void @inner.scratch(
define spir_kernel void @inner() {
  call i32 @_Z21work_group_reduce_addi(i32 1)
  ret void
}

; CHECK: call void @inner.scratch(
define spir_kernel void @outer() {
  call spir_kernel void @inner()
  ret void
}

declare i32 @_Z21work_group_reduce_addi(i32)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
