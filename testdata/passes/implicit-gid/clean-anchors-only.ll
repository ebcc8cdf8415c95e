; ARGS: --passes igc-clear-implicit-ids
; CHECK: dummyInstID.i64(i64 %a)
; CHECK-NEXT: dummyInstID.i64(i64 %a)
define void @k(i64 %a, i64 %b) {
  call void @llvm.genx.GenISA.dummyInstID.i64(i64 %a), !implicitGlobalID !7, !__ocl_dbg_gid0 !7
  call void @llvm.genx.GenISA.dummyInstID.i64(i64 %b), !implicitGlobalID !7, !__ocl_dbg_gid0 !7
  ret void
}

declare void @llvm.genx.GenISA.dummyInstID.i64(i64)

!7 = !{null}
