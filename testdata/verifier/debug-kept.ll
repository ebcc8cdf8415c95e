; Debug nodes that other metadata refers to, so that LLVM cannot drop them.
; ARGS: --passes none

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "a.c", directory: "/")
!3 = distinct !DISubprogram(name: "f", file: !2, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 1, scope: !3)
!valid = !{!4}

!a = !{!10}
!10 = !DIDerivedType(tag: DW_TAG_typedef, baseType: !2) ; error: invalid-metadata: `baseType` of a `!DIDerivedType` cannot hold a DIFile

!b = !{!11}
!11 = !DILocation(scope: !{}) ; error: invalid-metadata: cannot hold a tuple

!c = !{!12}
!12 = distinct !DISubprogram(spFlags: DISPFlagDefinition) ; error: invalid-metadata: needs a `unit`

!d = !{!13}
!13 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2) ; error: invalid-metadata: must be in `!llvm.dbg.cu`

define void @f() {
  ret void, !other !14
}
!14 = !{!15} ; error: invalid-metadata: can lead to a `!DILocation`
!15 = !DILocation(line: 2, scope: !3)

!e = !{!16}
!16 = !DISubroutineType(types: !{null, !2}) ; error: invalid-metadata: cannot hold a DIFile

!f = !{!17}
!17 = !DISubroutineType(types: !2) ; error: invalid-metadata: must be a tuple
