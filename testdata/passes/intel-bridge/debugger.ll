; ARGS: -O0 --abi intel
; CHECK: define spir_kernel void @k(<8 x i32> %r0, <8 x i32> %payloadHeader, <3 x i32> %enqueuedLocalSize, i16 %localIdX, i16 %localIdY, i16 %localIdZ)
; CHECK-NOT: call <3 x i64>
; CHECK: call void @llvm.genx.GenISA.dummyInstID.i64(i64 %__ocl_dbg_gid0)
; CHECK-NOT: call <3 x i64>
; CHECK: call void @llvm.genx.GenISA.dummyInstID.i64(i64 %__ocl_dbg_grid2)
define spir_kernel void @k() !dbg !3 {
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.cl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, line: 12, spFlags: DISPFlagDefinition, unit: !0)
