; ARGS: --passes loop-unroll

; CHECK-LABEL: @by_one(
; CHECK: call void @use(
; CHECK-NOT: br
; CHECK: call void @use(
; CHECK-NOT: br
; CHECK: call void @use(
; CHECK-NOT: br
; CHECK: call void @use(
; CHECK: br i1 {{.*}}!llvm.loop
; CHECK: call void @use(
; CHECK-NOT: call void @use(
define void @by_one(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; CHECK-LABEL: @by_any_step(
; CHECK: call void @use(
; CHECK-NOT: br
; CHECK: call void @use(
; CHECK-NOT: br
; CHECK: call void @use(
; CHECK-NOT: br
; CHECK: call void @use(
; CHECK: call void @use(
; CHECK-NOT: call void @use(
define void @by_any_step(i32 %n, i32 %step) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, %step
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; CHECK-LABEL: @down_to_zero(
; CHECK: call void @use(
; CHECK-NOT: br
; CHECK: call void @use(
; CHECK-NOT: br
; CHECK: call void @use(
; CHECK-NOT: br
; CHECK: call void @use(
; CHECK: call void @use(
; CHECK-NOT: call void @use(
define void @down_to_zero(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, -1
  %go = icmp ne i32 %next, 0
  br i1 %go, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; A count that the factor divides needs no remainder.
; CHECK-LABEL: @divisible(
; CHECK: call void @use(
; CHECK-NOT: br
; CHECK: call void @use(
; CHECK-NOT: br
; CHECK: call void @use(
; CHECK-NOT: br
; CHECK: call void @use(
; CHECK-NOT: call void @use(
define void @divisible() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, 20
  br i1 %go, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

declare void @use(i32)

!0 = distinct !{!0, !{!"llvm.loop.unroll.count", i32 4}}
