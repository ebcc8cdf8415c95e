; ARGS: --passes inline
; The constant enters the cycle at its later block, which leads back to the earlier one.
; CHECK-LABEL: @caller(
; CHECK-NOT: @twisted(
; CHECK: call i1 @more(i32 1)
; CHECK: ret i32 7
define i32 @caller() {
  %r = call i32 @twisted(i1 true)
  ret i32 %r
}

define i32 @twisted(i1 %c) alwaysinline {
entry:
  br i1 %c, label %second, label %first
first:
  %again = call i1 @more(i32 1)
  br i1 %again, label %second, label %done
second:
  call i1 @more(i32 2)
  br label %first
done:
  ret i32 7
}

declare i1 @more(i32)
