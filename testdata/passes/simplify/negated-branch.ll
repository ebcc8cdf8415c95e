; ARGS: --passes simplify
declare void @yes()
declare void @no()

; CHECK-NOT: xor
; CHECK: br i1 %c, label %no, label %yes
define void @f(i1 %c) {
  %not = xor i1 %c, true
  br i1 %not, label %yes, label %no
yes:
  call void @yes()
  ret void
no:
  call void @no()
  ret void
}
