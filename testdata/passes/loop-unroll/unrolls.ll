; ARGS: --passes loop-unroll
; CHECK-LABEL: define {{.*}}@twice(
; CHECK: call void @use(i32 0)
; CHECK-NEXT: call void @use(i32 1)
; CHECK-NEXT: ret void
define void @twice() {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %go = icmp ult i32 %i, 2
  br i1 %go, label %body, label %done
body:
  call void @use(i32 %i)
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@asked(
; CHECK: call void @use(i32 2)
; CHECK-NEXT: ret i32 2
define i32 @asked() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, 3
  br i1 %go, label %loop, label %done, !llvm.loop !0
done:
  ret i32 %i
}

; CHECK-LABEL: define {{.*}}@by_count(
; CHECK: call void @use(
; CHECK: br i1
; CHECK: call void @use(
; CHECK: br i1 {{.*}}, !llvm.loop
; CHECK-NOT: call
define void @by_count(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done, !llvm.loop !1
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@wraps(
; CHECK: call void @use(i32 3)
; CHECK-NEXT: call void @use(i32 0)
; CHECK-NEXT: ret void
define void @wraps() {
entry:
  br label %loop
loop:
  %i = phi i2 [ 3, %entry ], [ %next, %loop ]
  %w = zext i2 %i to i32
  call void @use(i32 %w)
  %next = add i2 %i, 1
  %go = icmp ne i2 %next, 1
  br i1 %go, label %loop, label %done
done:
  ret void
}

declare void @use(i32)

!0 = distinct !{!0, !{!"llvm.loop.unroll.enable"}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.count", i32 2}}
!2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}}
