; ARGS: --emit spv -O0 --device opencl3.0
target triple = "spir64"

define spir_kernel void @k(i32 addrspace(1)* %p) {
  %a = atomicrmw add i32 addrspace(1)* %p, i32 1 syncscope("workgroup") monotonic
  %b = atomicrmw add i32 addrspace(1)* %p, i32 1 syncscope("workgroup") seq_cst ; error: not-in-spirv: `__opencl_c_atomic_order_seq_cst`
  %c = atomicrmw add i32 addrspace(1)* %p, i32 1 syncscope("device") monotonic ; error: not-in-spirv: `__opencl_c_atomic_scope_device`
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 1, i32 2}
