; ARGS: --passes loop-rotate
; CHECK-LABEL: define {{.*}}@k(
; CHECK: icmp ult i32 0, %n
; CHECK: call void @use(
; CHECK: [[GO:%.*]] = icmp ult i32 %next, %n
; CHECK-NEXT: br i1 [[GO]], {{.*}}, !llvm.loop
; CHECK: [[R:%.*]] = phi i32 [ 0, %entry ], [ %next,
; CHECK-NEXT: ret i32 [[R]]
define i32 @k(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  call void @use(i32 %i)
  %next = add i32 %i, 1
  br label %head, !llvm.loop !0
done:
  ret i32 %i
}

; CHECK-LABEL: define {{.*}}@barrier_in_body(
; CHECK: call void @_Z7barrierj
; CHECK-NOT: call
define void @barrier_in_body(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  call void @_Z7barrierj(i32 1)
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}

declare void @use(i32)
declare void @_Z7barrierj(i32)

!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}}
