; ARGS: --device opencl1.2
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; error: device-lacks: LLVM's `atomicrmw` needs OpenCL 2.0
  %pair = cmpxchg ptr addrspace(1) %p, i32 0, i32 1 monotonic monotonic ; error: device-lacks: LLVM's `cmpxchg` needs OpenCL 2.0
  fence syncscope("workgroup") seq_cst ; error: device-lacks: LLVM's `fence` needs OpenCL 2.0
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 1, i32 2}
