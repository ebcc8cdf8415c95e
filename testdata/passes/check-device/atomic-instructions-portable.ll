; Only a device that is named refuses them.
; ARGS: -O0 --target-env opencl1.2
target triple = "spir64"

; CHECK: atomicrmw add
; CHECK: cmpxchg
; CHECK: fence
define spir_kernel void @k(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  %pair = cmpxchg ptr addrspace(1) %p, i32 0, i32 1 monotonic monotonic
  fence syncscope("workgroup") seq_cst
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 1, i32 2}
