; ARGS: -O0 --target-env opencl1.2
; NOT-RUN @first: only its copy remains, which runs as part of the kernel
; A call that touched no memory could move in among the barriers of another collective.
target triple = "spir64"

; CHECK: define internal spir_func i32 @first.scratch({{.*}}) [[PLAIN:#[0-9]+]]
define spir_func i32 @first(i32 %x) convergent nosync memory(none) {
  %first = call spir_func i32 @_Z20work_group_broadcastim(i32 %x, i64 0)
  ret i32 %first
}

; CHECK: call spir_func i32 @first.scratch({{.*}}) [[PLAIN]]
define spir_kernel void @k(i32 %x) memory(argmem: readwrite) {
  call spir_func i32 @first(i32 %x) convergent readonly
  ret void
}

; CHECK: attributes [[PLAIN]] = { convergent }
; CHECK-NOT: argmem
declare spir_func i32 @_Z20work_group_broadcastim(i32, i64)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
