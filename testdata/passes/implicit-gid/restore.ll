; ARGS: --passes igc-implicit-gid-restoring
; One step back, from marked anchors only, and without the variable's own attachment.
; CHECK: %narrow = zext i16 %id to i32{{$}}
; CHECK-NEXT: %wide = zext i32 %narrow to i64, !implicitGlobalID [[MARK:![0-9]+]]{{$}}
; CHECK-NEXT: %other = add i64 %wide, 1{{$}}
; CHECK-NEXT: %lookalike = add i64 %wide, 2{{$}}
; CHECK-NEXT: %marked = add i64 %wide, 3, !implicitGlobalID [[OWN:![0-9]+]]
; CHECK-NEXT: %bare = add i64 %wide, 4, !implicitGlobalID [[MARK]]
; CHECK: [[MARK]] = !{null}
; CHECK: [[OWN]] = !{!"own"}
define void @f(i16 %id, i64 %parameter) {
  %narrow = zext i16 %id to i32
  %wide = zext i32 %narrow to i64
  %other = add i64 %wide, 1
  %lookalike = add i64 %wide, 2
  %marked = add i64 %wide, 3, !implicitGlobalID !1
  %bare = add i64 %wide, 4
  call void @llvm.genx.GenISA.dummyInstID.i64(i64 %wide), !implicitGlobalID !0, !__ocl_dbg_lid0 !0
  call void @llvm.genx.GenISA.dummyInstID.i64(i64 %other)
  call void @llvm.genx.GenISA.dummyInstIDs(i64 %lookalike), !implicitGlobalID !0
  call void @llvm.genx.GenISA.dummyInstID.i64(i64 %marked), !implicitGlobalID !0
  call void @llvm.genx.GenISA.dummyInstID(i64 %bare), !implicitGlobalID !0
  call void @llvm.genx.GenISA.dummyInstID.i64(i64 %parameter), !implicitGlobalID !0
  call void @llvm.genx.GenISA.dummyInstID.i64(i64 0), !implicitGlobalID !0
  ret void
}

declare void @llvm.genx.GenISA.dummyInstID.i64(i64)
declare void @llvm.genx.GenISA.dummyInstID(i64)
declare void @llvm.genx.GenISA.dummyInstIDs(i64)

!0 = !{null}
!1 = !{!"own"}
