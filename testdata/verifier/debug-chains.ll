; The fields of debug info that LLVM follows unchecked.
; ARGS: --passes none

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "a.c", directory: "/")
!3 = distinct !DISubprogram(name: "f", file: !2, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 1, scope: !3)

; A size ends the search for one.
!5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !5, size: 64)

; FATAL
!10 = !DILocation(scope: !3, inlinedAt: !2) ; error: invalid-metadata: `inlinedAt` must be a `!DILocation`

; FATAL
!11 = distinct !DILocation(scope: !3, inlinedAt: !12) ; error: invalid-metadata: leads back to itself
!12 = distinct !DILocation(scope: !3, inlinedAt: !11)

; FATAL
!13 = distinct !DILexicalBlock(scope: !DILexicalBlockFile(scope: !13, discriminator: 0)) ; error: invalid-metadata: leads back to itself

; FATAL
!14 = !DIDerivedType(tag: DW_TAG_typedef, baseType: !14) ; error: invalid-metadata: leads back to itself

; FATAL
!15 = !DIGlobalVariableExpression(var: !{}, expr: !DIExpression()) ; error: invalid-metadata: `var` must be

; FATAL
!16 = !DIGlobalVariableExpression(var: null, expr: !{}) ; error: invalid-metadata: `expr` must be

; FATAL
define void @in_place() !dbg !3 { ; error: invalid-metadata: `inlinedAt` must be
  ret void, !dbg !DILocation(scope: !3, inlinedAt: !{})
}
