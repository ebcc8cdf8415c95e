; ARGS: --passes loop-deletion
; CHECK-LABEL: define {{.*}}@counted(
; CHECK-NOT: br
; CHECK: ret void
define void @counted(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %p
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@promised(
; CHECK-NOT: br
; CHECK: ret void
define void @promised(i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}
