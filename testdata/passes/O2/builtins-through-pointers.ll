; On a CPU, long vectors reach a builtin and come back through memory.
target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: @stores(
; CHECK: store <8 x float> %v
; CHECK-NEXT: call void @_Z7vstore8
define void @stores(<8 x float> %v, ptr %out) {
  %temporary = alloca <8 x float>
  store <8 x float> %v, ptr %temporary
  call void @_Z7vstore8Dv8_fmPf(ptr byval(<8 x float>) %temporary, i64 0, ptr %out)
  ret void
}

; CHECK-LABEL: @loads(
; CHECK: call void @_Z6vload8
; CHECK-NEXT: load <8 x float>
define <8 x float> @loads(ptr %in) {
  %result = alloca <8 x float>
  call void @_Z6vload8mPKf(ptr sret(<8 x float>) %result, i64 0, ptr %in)
  %v = load <8 x float>, ptr %result
  ret <8 x float> %v
}

declare void @_Z7vstore8Dv8_fmPf(ptr byval(<8 x float>), i64, ptr)
declare void @_Z6vload8mPKf(ptr sret(<8 x float>), i64, ptr)

!opencl.ocl.version = !{!0}
!0 = !{i32 1, i32 2}
