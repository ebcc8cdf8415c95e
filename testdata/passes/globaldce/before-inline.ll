; ARGS: --passes globaldce,inline
; A module pass runs at its place in the list: the callee is freed only afterwards.
; CHECK: define internal i32 @next(
; CHECK-NOT: @unused
; CHECK-LABEL: @f(
; CHECK-NOT: call
define internal i32 @next(i32 %x) {
  %sum = add i32 %x, 1
  ret i32 %sum
}

define internal i32 @unused() {
  ret i32 0
}

define i32 @f(i32 %x) {
  %result = call i32 @next(i32 %x)
  ret i32 %result
}
