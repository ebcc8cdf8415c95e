; ARGS: --passes none --no-lints --llvm-version 14
; LLVM: 14

@text = constant [2 x i8] c"a\00", !dbg !10

; CHECK-LABEL: @f(
; CHECK-NOT: DIAssignID
; CHECK: call void @llvm.dbg.declare(metadata i32* %v,
; CHECK-NOT: DIAssignID
; CHECK: call void @llvm.dbg.value(metadata i32 %x, metadata [[VARIABLE:![0-9]+]], metadata !DIExpression()), !dbg
; CHECK: call void @llvm.dbg.value(metadata i8 undef, metadata [[VARIABLE]], metadata !DIExpression()), !dbg
; CHECK: br i1 %c, label %done, label %done, !prof
define void @f(i32 %x, i1 %c) !dbg !3 {
  %v = alloca i32
    #dbg_declare(ptr %v, !14, !DIExpression(), !7)
  store i32 %x, ptr %v, !DIAssignID !8, !dbg !7
    #dbg_assign(i32 %x, !5, !DIExpression(), !8, ptr %v, !DIExpression(), !7)
    #dbg_value(i32 %x, !5, !DIExpression(DW_OP_LLVM_extract_bits_zext, 0, 8), !7)
  br i1 %c, label %done, label %done, !prof !9
done:
  ret void
}

; CHECK: declare void @llvm.dbg.declare(metadata, metadata, metadata)
; CHECK: distinct !DIGlobalVariable(name: ".str", scope: null,
; CHECK: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
; CHECK: distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !{{[0-9]+}}, emissionKind
; CHECK: retainedNodes: !{{[0-9]+}})
; CHECK: !DISubroutineType(cc: DW_CC_LLVM_OpenCLKernel,
; CHECK-NOT: DIImportedEntity
; CHECK: !DILocation(line: 1, scope: !{{[0-9]+}})
; CHECK: !{!"branch_weights", i32 1, i32 2}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_OpenCL_C, sourceLanguageVersion: 120, file: !1, emissionKind: FullDebug, globals: !{!10})
!1 = !DIFile(filename: "k.cl", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !12, keyInstructions: true)
!4 = !DISubroutineType(cc: DW_CC_LLVM_DeviceKernel, types: !{null})
!5 = !DILocalVariable(name: "x", scope: !3, file: !1, type: !6)
!6 = !DIBasicType(name: "int", size: 32, dataSize: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 1, scope: !3, atomGroup: 1, atomRank: 1)
!8 = distinct !DIAssignID()
!9 = !{!"branch_weights", !"expected", i32 1, i32 2}
!10 = !DIGlobalVariableExpression(var: !11, expr: !DIExpression())
!11 = distinct !DIGlobalVariable(scope: null, file: !1, type: !6, isLocal: true, isDefinition: true)
!12 = !{!5, !13}
!13 = !DIImportedEntity(tag: DW_TAG_imported_declaration, scope: !3, entity: !6)
!14 = !DILocalVariable(name: "v", scope: !3, file: !1, type: !6)
