; ARGS: -O0 --target-env opencl1.2
; On this target space 0 is generic, not private.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %g) {
  %p = addrspacecast ptr addrspace(1) %g to ptr
  call ptr addrspace(1) @__to_global(ptr %p) ; error: ocl20-feature: only on SPIR targets
  call i32 @_Z9get_fencePv(ptr %p) ; error: ocl20-feature: only on SPIR targets
  ret void
}

declare ptr addrspace(1) @__to_global(ptr)
declare i32 @_Z9get_fencePv(ptr)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
