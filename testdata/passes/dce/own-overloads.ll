; ARGS: --passes dce
target triple = "spir64"

declare float @_Z4stepff(float, float) convergent nounwind
; These have a builtin's name, but other parameters, another result, or another address space.
declare void @_Z4stepi(i32) convergent nounwind
declare i32 @_Z6selecti(i32) convergent nounwind
declare void @_Z3minii(i32, i32) convergent nounwind
declare <4 x float> @_Z6vload4mPU3AS9Kf(i64, ptr addrspace(9)) convergent nounwind

; CHECK-LABEL: @unused_results(
; CHECK-NEXT: call void @_Z4stepi(
; CHECK-NEXT: call i32 @_Z6selecti(
; CHECK-NEXT: call void @_Z3minii(
; CHECK-NEXT: call <4 x float> @_Z6vload4mPU3AS9Kf(
; CHECK-NEXT: ret void
define void @unused_results(ptr addrspace(9) %p) {
  %builtin = call float @_Z4stepff(float 0.0, float 1.0)
  call void @_Z4stepi(i32 1)
  %own = call i32 @_Z6selecti(i32 0)
  call void @_Z3minii(i32 1, i32 2)
  %loaded = call <4 x float> @_Z6vload4mPU3AS9Kf(i64 0, ptr addrspace(9) %p)
  ret void
}
