; ARGS: --passes igc-clear-implicit-ids
; UNCHANGED
define void @k(i1 %c) !dbg !3 {
  br i1 %c, label %left, label %right
left:
  %a = call i64 @pure()
    #dbg_value(i64 %a, !4, !DIExpression(), !6)
  call void @llvm.genx.GenISA.dummyInstID.i64(i64 %a), !implicitGlobalID !7, !__ocl_dbg_gid0 !7
  ret void
right:
  %b = call i64 @pure()
    #dbg_value(i64 %b, !4, !DIExpression(), !6)
  call void @llvm.genx.GenISA.dummyInstID.i64(i64 %b), !implicitGlobalID !7, !__ocl_dbg_gid0 !7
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
