; ARGS: --passes loop-unroll,loop-deletion
; The copies of a loop that may spin for ever must not come to promise progress.
; CHECK: br i1 %c
; CHECK: !"llvm.loop.unroll.disable"
; CHECK-NOT: mustprogress
define i32 @spins(i1 %c, i1 %d) {
entry:
  br label %header
header:
  br i1 %c, label %inner, label %header
inner:
  br i1 %d, label %done, label %header, !llvm.loop !0
done:
  ret i32 1
}

!0 = distinct !{!0, !{!"llvm.loop.mustprogress"}, !{!"llvm.loop.unroll.count", i32 2}}
