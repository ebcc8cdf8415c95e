; A caller that is itself `alwaysinline`, and loses blocks before its calls are looked at.
; ARGS: --passes inline

define internal i32 @next(i32 %x) {
  %sum = add i32 %x, 1
  ret i32 %sum
}

; CHECK-LABEL: @caller(
; CHECK-NOT: unreachable
; CHECK: [[SUM:%[a-z.]+]] = add i32 %n, 1
; CHECK-NEXT: ret i32 [[SUM]]
define i32 @caller(i32 %n) alwaysinline {
  %is_negative = icmp slt i32 %n, 0
  br i1 %is_negative, label %never, label %usual
never:
  unreachable
usual:
  %result = call i32 @next(i32 %n)
  ret i32 %result
}
