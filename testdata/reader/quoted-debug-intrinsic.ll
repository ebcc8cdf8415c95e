; Numba puts every name in quotes. Its debug intrinsics must not keep a variable in memory.
; ARGS: --passes sroa
; LLVM: 14

; CHECK-LABEL: @f(
; CHECK-NOT: alloca
; CHECK: call void @llvm.dbg.value(metadata i32 %x,
; CHECK: ret i32 %x
define i32 @"f"(i32 %"x") !dbg !3 {
  %"slot" = alloca i32
  call void @"llvm.dbg.declare"(metadata i32* %"slot", metadata !4, metadata !DIExpression()), !dbg !6
  store i32 %"x", i32* %"slot", !dbg !6
  %"value" = load i32, i32* %"slot", !dbg !6
  ret i32 %"value", !dbg !6
}

declare void @"llvm.dbg.declare"(metadata %".1", metadata %".2", metadata %".3")

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_Python, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.py", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, unit: !0, type: !DISubroutineType(types: !{}))
!4 = !DILocalVariable(name: "slot", scope: !3, type: !5)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocation(line: 1, scope: !3)
