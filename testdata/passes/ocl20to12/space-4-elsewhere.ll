; ARGS: --passes ocl20to12 --target-env opencl1.2
; On this target space 4 is constant memory.
; CHECK: load i32, ptr addrspace(4) %p
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(4) %p) {
  %v = load i32, ptr addrspace(4) %p
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
