; Needs free control flow.
; ARGS: --passes loop-rotate
; CHECK: icmp ult
; CHECK: store
; CHECK: icmp ult
define void @f(ptr %p, i2 %n) {
entry:
  br label %test
test:
  %i = phi i2 [ 0, %entry ], [ %next, %body ]
  %again = icmp ult i2 %i, %n
  br i1 %again, label %body, label %done
body:
  store i2 %i, ptr %p
  %next = add i2 %i, 1
  br label %test
done:
  ret void
}
