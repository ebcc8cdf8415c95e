; ARGS: --emit spv -O0
target triple = "spir64"

; A line is stated where it changes, and again in each block.
; CHECK: OpLine "/src/k.cl" 3 0
; CHECK-NEXT: @f = OpFunction
; CHECK: OpLine "/src/k.cl" 4 7
; CHECK-NEXT: OpIAdd
; CHECK-NEXT: OpIMul
; CHECK-NEXT: OpLine "/inc/h.h" 9 1
; CHECK-NEXT: OpBranch
; CHECK-NEXT: OpLabel
; CHECK-NEXT: OpLine "/inc/h.h" 9 1
; CHECK-NEXT: OpISub
; CHECK-NEXT: OpNoLine
; CHECK-NEXT: OpReturnValue
; BACK: !DILocation(line: 4, column: 7
define spir_func i32 @f(i32 %x) !dbg !3 {
  %a = add i32 %x, 1, !dbg !5
  %b = mul i32 %a, %x, !dbg !5
  br label %next, !dbg !6
next:
  %c = sub i32 %b, %x, !dbg !6
  ret i32 %c
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "k.cl", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 3, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 4, column: 7, scope: !3)
!6 = !DILocation(line: 9, column: 1, scope: !7)
!7 = !DILexicalBlockFile(scope: !3, file: !8, discriminator: 0)
!8 = !DIFile(filename: "/inc/h.h", directory: "/src")
