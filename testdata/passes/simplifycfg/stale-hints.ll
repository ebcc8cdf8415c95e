; ARGS: --passes simplifycfg,loop-deletion
; The promise on %gone is about a loop that no longer exists, so it must not move to %spin.
; CHECK-LABEL: @k(
; CHECK: br i1 %c, label %spin, label %done{{$}}
define void @k(i1 %c, i1 %d) {
entry:
  br i1 %d, label %spin, label %done
spin:
  br i1 %c, label %spin, label %gone
gone:
  br label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
