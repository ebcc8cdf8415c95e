; ARGS: --emit spv -O0 --device opencl3.0
; OpenCL 3.0 promises only the work-group's scope (2), relaxed atomics, and fences that acquire and
; release (8).
target triple = "spir64"

; CHECK: OpControlBarrier 2:i32 2:i32 264:i32
; CHECK: OpAtomicIIncrement i32 %p 2:i32 0:i32
; CHECK: OpMemoryBarrier 2:i32 514:i32
define spir_kernel void @k(i32 addrspace(1)* %p) {
  call spir_func void @_Z7barrierj(i32 1)
  %old = call spir_func i32 @_Z10atomic_incPU3AS1Vi(i32 addrspace(1)* %p)
  call spir_func void @_Z14read_mem_fencej(i32 2)
  ret void
}

declare spir_func void @_Z7barrierj(i32) convergent
declare spir_func i32 @_Z10atomic_incPU3AS1Vi(i32 addrspace(1)*)
declare spir_func void @_Z14read_mem_fencej(i32)

!opencl.ocl.version = !{!0}
!0 = !{i32 1, i32 2}
