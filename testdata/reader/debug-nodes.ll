; The fields of specialised nodes.
; ARGS: --passes none

!named = !{!0, !1, !2, !3}
!0 = !DIFile("filename": "k.cl", directory: "")
!1 = !DIBasicType(tag: 36, name: "int", size: 32, encoding: DW_ATE_signed, flags: DIFlagPublic | 64)
!2 = !DIEnumerator(name: "huge", value: 340282366920938463463374607431768211455, isUnsigned: true)
!3 = !DISubrange(count: -1, lowerBound: !DIExpression(DW_OP_constu, u0x10))

!10 = !DIBasicType(colour: 1) ; error: syntax: has no field `colour`

!11 = !DIBasicType(size: 1, size: 2) ; error: syntax: already has the field `size`

!12 = !DILocation(line: 1) ; error: syntax: needs the field `scope`

!13 = !DILocation(scope: null) ; error: syntax: expected a node

!14 = !DILocation(column: 65536, scope: !0) ; error: syntax: a number from 0 to 65535

!15 = !DIBasicType(name: 7) ; error: syntax: expected a string

!16 = !DIBasicType(encoding: DW_ATE_odd) ; error: syntax: a known `DW_ATE_...`

!17 = !DIBasicType(flags: DIFlagPublic | DISPFlagPure) ; error: syntax: a known `DIFlag...`

!18 = !DIExpression(DW_OP_plus, -1) ; error: syntax: not negative

!19 = !DICompileUnit(language: DW_LANG_C, file: !0) ; error: syntax: must be `distinct`

!20 = distinct !DICompileUnit(file: !0) ; error: syntax: either `language` or

!21 = !DISubprogram(spFlags: DISPFlagDefinition) ; error: syntax: is a definition

!22 = !DIFile(filename: "", directory: "", checksumkind: CSK_MD5) ; error: syntax: together

!23 = !DIEnumerator(name: "a", value: -1, isUnsigned: true) ; error: syntax: unsigned, but negative

!24 = !DINamespace(scope: null, exportSymbols: 1) ; error: syntax: `true` or `false`
