; A helper goes once it is inlined. What no kernel reaches cannot fail to lower.
; ARGS: -O2 --whole-program --target-env opencl1.2
; NOT-RUN @twice @piped: they are gone
; CHECK-NOT: {{twice|piped}}
; CHECK: store i32 42
; CHECK-NOT: {{twice|piped}}
target triple = "spir64"

define spir_func i32 @twice(i32 %x) {
  %r = mul i32 %x, 2
  ret i32 %r
}

define spir_kernel void @k(ptr addrspace(1) %p) {
  %r = call spir_func i32 @twice(i32 21)
  store i32 %r, ptr addrspace(1) %p
  ret void
}

define spir_func i32 @piped(ptr addrspace(1) %pipe) {
  %count = call spir_func i32 @__get_pipe_num_packets_ro(ptr addrspace(1) %pipe, i32 4, i32 4)
  ret i32 %count
}

declare spir_func i32 @__get_pipe_num_packets_ro(ptr addrspace(1), i32, i32)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
