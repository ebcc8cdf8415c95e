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

define void @unique_call() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @once()
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, 2
  br i1 %go, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; The counter may step over the bound and wrap.
define void @may_wrap(i32 %c) {
entry:
  %end = add i32 %c, 3
  br label %loop
loop:
  %i = phi i32 [ %c, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 2
  %go = icmp ult i32 %next, %end
  br i1 %go, label %loop, label %done
done:
  ret void
}

; The least of two signed numbers may be negative.
define void @other_sign(i32 %n) {
entry:
  %end = call i32 @llvm.smin.i32(i32 %n, i32 4)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add nuw i32 %i, 1
  %go = icmp ult i32 %next, %end
  br i1 %go, label %loop, label %done
done:
  ret void
}

declare void @use(i32)
declare void @once() noduplicate
declare i32 @llvm.smin.i32(i32, i32)

!0 = distinct !{!0, !{!"llvm.loop.unroll.enable"}}
!2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}}
