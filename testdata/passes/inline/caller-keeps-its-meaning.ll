; ARGS: --passes inline,loop-deletion
; The callee does not promise that its loop ends.
; CHECK-LABEL: @promises(i1 %c) {
; CHECK: br i1 %c
define void @promises(i1 %c) mustprogress {
  call void @spin(i1 %c)
  ret void
}

; CHECK-LABEL: @late_alloca(
; CHECK-NOT: br
; CHECK: %late = alloca i32
; CHECK: br i1 %c
define void @late_alloca(i1 %c) {
  call void @spin(i1 %c)
  %late = alloca i32
  store volatile i32 1, ptr %late
  ret void
}

define void @spin(i1 %c) alwaysinline {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}
