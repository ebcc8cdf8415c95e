; ARGS: --passes inline

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @f(
; CHECK-NOT: call i32 @fewer(
; CHECK: call i32 @other(
; CHECK: ret i32
define i32 @f(i32 %x0) "target-cpu"="gfx90a" "target-features"="+dpp,+wavefrontsize64" {
  %x1 = call i32 @fewer(i32 %x0)
  %x2 = call i32 @other(i32 %x1)
  ret i32 %x2
}

define i32 @fewer(i32 %x) "target-features"="+dpp" {
  %y = add i32 %x, 1
  ret i32 %y
}

define i32 @other(i32 %x) "target-features"="+wavefrontsize32" {
  %y = add i32 %x, 1
  ret i32 %y
}
