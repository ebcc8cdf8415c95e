; ARGS: -O1
target triple = "spir64"

define internal spir_func void @set(ptr addrspace(4) %p) {
  store i32 1, ptr addrspace(4) %p
  ret void
}

; CHECK-LABEL: @k(
; CHECK-NEXT: store i32 1, ptr addrspace(3) %l
; CHECK-NEXT: ret void
define spir_kernel void @k(ptr addrspace(3) %l) {
  %p = addrspacecast ptr addrspace(3) %l to ptr addrspace(4)
  call spir_func void @set(ptr addrspace(4) %p)
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
