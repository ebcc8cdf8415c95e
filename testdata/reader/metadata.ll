; Metadata in its rarer spellings.
; ARGS: --passes none

@g = global i32 0

!\31st\20name = !{! 7, !8}
!\31st\20name = !{!DIExpression(DW_OP_plus_uconst, 18446744073709551615)}
! 7 = !{! "text", !{null, ptr @g}, !9}
!8 = !DITemplateValueParameter(tag: DW_TAG_GNU_template_template_param, name: "T", value: !"box")
!9 = distinct !GenericDINode(tag: DW_TAG_entry_point, header: "a\00b", operands: {!9, !"x"})
!10 = !{!"unused"}

; CHECK: !\31st\20name = !{!0, ![[PARAMETER:[0-9]+]], !DIExpression(DW_OP_plus_uconst, 18446744073709551615)}
; CHECK: !0 = !{!"text", !1, !2}
; CHECK-NEXT: !1 = !{null, ptr @g}
; CHECK-NEXT: !2 = distinct !GenericDINode({{.*}}, operands: {!2, !"x"})
; CHECK: ![[PARAMETER]] = {{.*}} name: "T", value: !"box")
; CHECK-NOT: unused
