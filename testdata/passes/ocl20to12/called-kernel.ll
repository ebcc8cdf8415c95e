; ARGS: -O0 --target-env opencl1.2
; A kernel may use only its own local memory, so one that is called gets a copy as a subroutine.
target triple = "spir64"

; CHECK-LABEL: define spir_kernel void @inner() {{.*}}!reqd_work_group_size
; CHECK: @inner.collectives
; CHECK: define internal spir_func void @inner.scratch(ptr addrspace(3) %scratch) {
; CHECK-NOT: .collectives
define spir_kernel void @inner() !reqd_work_group_size !1 {
  call spir_func i32 @_Z21work_group_reduce_addi(i32 1)
  ret void
}

; CHECK-LABEL: define spir_kernel void @outer(
; CHECK-NEXT: call spir_func void @inner.scratch(ptr addrspace(3) @outer.collectives)
define spir_kernel void @outer() {
  call spir_kernel void @inner()
  ret void
}

declare spir_func i32 @_Z21work_group_reduce_addi(i32)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
!1 = !{i32 4, i32 1, i32 1}
