; ARGS: --passes igc-clear-implicit-ids
; CHECK: %first = call i64 @pure()
; CHECK-NEXT: #dbg_value(i64 %first,
; CHECK-NEXT: dummyInstID.i64(i64 %first)
; CHECK-NEXT: #dbg_value(i64 %first,
; CHECK-NEXT: #dbg_value(i64 %first,
; CHECK-NEXT: dummyInstID.i64(i64 %first)
; CHECK-NEXT: %impure = call i64 @effect()
; CHECK-NEXT: #dbg_value(i64 %first,
; CHECK-NEXT: %unrelated = call i64 @pure()
; CHECK-NEXT: #dbg_value(i64 %unrelated,
; CHECK-NEXT: ret void
define void @k() !dbg !3 {
  %first = call i64 @pure()
    #dbg_value(i64 %first, !4, !DIExpression(), !6)
  call void @llvm.genx.GenISA.dummyInstID.i64(i64 %first), !implicitGlobalID !7, !__ocl_dbg_gid0 !7
  %source = call i64 @pure()
  %second = add i64 %source, %source
  %small = icmp ult i64 %second, 64
  call void @llvm.assume(i1 %small)
    #dbg_value(i64 %second, !4, !DIExpression(), !6)
    #dbg_value(i64 %second, !4, !DIExpression(), !6)
  call void @llvm.genx.GenISA.dummyInstID.i64(i64 %second), !implicitGlobalID !7, !__ocl_dbg_gid0 !7
  %impure = call i64 @effect()
    #dbg_value(i64 %impure, !4, !DIExpression(), !6)
  %unrelated = call i64 @pure()
    #dbg_value(i64 %unrelated, !5, !DIExpression(), !6)
  ret void
}

declare i64 @pure() nounwind memory(none)
declare i64 @effect()
declare void @llvm.assume(i1)
declare void @llvm.genx.GenISA.dummyInstID.i64(i64)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.cl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, line: 12, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "__ocl_dbg_gid0", scope: !3)
!5 = !DILocalVariable(name: "__ocl_dbg_gid03", scope: !3)
!6 = !DILocation(line: 12, scope: !3)
!7 = !{null}
