; ARGS: --passes loop-unroll
; UNCHANGED

define void @unknown_count(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @forbidden() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, 2
  br i1 %go, label %loop, label %done, !llvm.loop !2
done:
  ret void
}

define void @barrier() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @_Z7barrierj(i32 1)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, 2
  br i1 %go, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

define void @barrier_in_callee(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @sync()
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done, !llvm.loop !1
done:
  ret void
}

define void @convergent_call() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i) convergent
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, 2
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @sync() {
  call void @_Z7barrierj(i32 1)
  ret void
}

declare void @use(i32)
declare void @_Z7barrierj(i32)

!0 = distinct !{!0, !{!"llvm.loop.unroll.enable"}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.count", i32 2}}
!2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}}
