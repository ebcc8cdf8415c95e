; ARGS: --passes globaldce
; A debug record keeps no global alive, and still names those that stay anyway.
; CHECK-NOT: @only_described
; CHECK: @read =
; CHECK: @exported =
; CHECK: #dbg_value(ptr poison,
; CHECK-NEXT: #dbg_value(ptr @read,
; CHECK-NEXT: #dbg_value(ptr @exported,
@only_described = internal global i32 1
@read = internal global i32 2
@exported = global i32 3

define i32 @k() !dbg !3 {
    #dbg_value(ptr @only_described, !5, !DIExpression(), !6)
    #dbg_value(ptr @read, !5, !DIExpression(), !6)
    #dbg_value(ptr @exported, !5, !DIExpression(), !6)
  %v = load i32, ptr @read
  ret i32 %v
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.cl", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "p", scope: !3, file: !1, line: 2)
!6 = !DILocation(line: 2, scope: !3)
