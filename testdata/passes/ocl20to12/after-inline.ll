; ARGS: --passes inline,ocl20to12 --target-env opencl1.2
; The lowering runs at its place in the list, so what was inlined before it needs no copy.
; CHECK-NOT: @set
; CHECK-LABEL: @k(
; CHECK-NEXT: store i32 1, ptr addrspace(1) %out
target triple = "spir64"

define internal spir_func void @set(ptr addrspace(4) %to) {
  store i32 1, ptr addrspace(4) %to
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %generic = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  call spir_func void @set(ptr addrspace(4) %generic)
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
