; ARGS: -O1
; CHECK-LABEL: define {{.*}}@k(
; CHECK-NOT: call
; CHECK: br i1
define i32 @k() {
entry:
  %a = alloca [3 x i32]
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %e = getelementptr [3 x i32], ptr %a, i32 0, i32 %i
  call void @fill(ptr %e, i32 %i)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, 3
  br i1 %go, label %loop, label %done
done:
  %last = getelementptr i32, ptr %a, i32 2
  %v = load i32, ptr %last
  ret i32 %v
}

define internal void @fill(ptr %p, i32 %i) {
  %s = mul i32 %i, 7
  store i32 %s, ptr %p
  ret void
}
