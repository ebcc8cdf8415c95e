; ARGS: --passes inline,globaldce,simplify
; Passes that follow the removal of a function still find the debug info of its inlined code.
; CHECK-NOT: define internal
; CHECK-LABEL: @f(
; CHECK-NEXT: add i32 %x, 1, !dbg
; CHECK-NEXT: ret i32
; CHECK: !DILocation(line: 2, scope: {{.*}}, inlinedAt:
define internal i32 @next(i32 %x) !dbg !3 {
  %sum = add i32 %x, 1, !dbg !4
  %same = or i32 %sum, 0, !dbg !4
  ret i32 %same, !dbg !4
}

define i32 @f(i32 %x) !dbg !5 {
  %result = call i32 @next(i32 %x), !dbg !6
  ret i32 %result, !dbg !6
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "next", file: !1, line: 1, type: !7, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 2, scope: !3)
!5 = distinct !DISubprogram(name: "f", file: !1, line: 4, type: !7, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocation(line: 5, scope: !5)
!7 = !DISubroutineType(types: !{})
