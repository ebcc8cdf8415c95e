; ARGS: --passes loop-unroll

; CHECK-LABEL: @constant(
; CHECK-NOT: phi
; CHECK: call void @_Z7barrierj(
; CHECK: call void @_Z7barrierj(
; CHECK: call void @_Z7barrierj(
; CHECK-NOT: call void @_Z7barrierj(
define void @constant() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @_Z7barrierj(i32 1)
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, 3
  br i1 %go, label %loop, label %done
done:
  ret void
}

; Each copy keeps its test, as a remainder loop could part the work-items.
; CHECK-LABEL: @by_count(
; CHECK: call void @_Z7barrierj(
; CHECK: br i1
; CHECK: call void @_Z7barrierj(
; CHECK: br i1
; CHECK: call void @_Z7barrierj(
; CHECK: br i1
; CHECK: call void @_Z7barrierj(
; CHECK: br i1
; CHECK-NOT: call void @_Z7barrierj(
define void @by_count(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @_Z7barrierj(i32 1)
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; CHECK-LABEL: declare void @use(
declare void @use(i32)
declare void @_Z7barrierj(i32)

!0 = distinct !{!0, !{!"llvm.loop.unroll.count", i32 4}}
