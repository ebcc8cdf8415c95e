; ARGS: --passes simplify
target triple = "spir64"

; A program's own `step` of an enum `kind_t` may do anything.
; CHECK-LABEL: @own(
; CHECK-NEXT: call i32 @_Z4step6kind_t(i32 0)
declare i32 @_Z4step6kind_t(i32)

define void @own() {
  %unused = call i32 @_Z4step6kind_t(i32 0)
  ret void
}

; CHECK-LABEL: define {{.*}}@builtin(
; CHECK-NEXT: ret void
declare <2 x float> @_Z4stepDv2_fS_(<2 x float>, <2 x float>)

define void @builtin(<2 x float> %x) {
  %unused = call <2 x float> @_Z4stepDv2_fS_(<2 x float> %x, <2 x float> %x)
  ret void
}
