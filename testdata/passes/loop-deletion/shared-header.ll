; ARGS: --passes loop-deletion
; Only the inner of two loops with one header must make progress. The outer may spin for ever.
; CHECK: br i1 %c, label %inner, label %header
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

!0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}
