; ARGS: --passes none --no-lints --llvm-version 22
; LLVM: 22

; CHECK: #dbg_declare(ptr %v, !{{[0-9]+}}, !DIExpression(), !{{[0-9]+}})
; CHECK-NOT: llvm.dbg.declare
; CHECK: cc: DW_CC_LLVM_DeviceKernel
define void @f() !dbg !3 {
  %v = alloca i32
  call void @llvm.dbg.declare(metadata i32* %v, metadata !5, metadata !DIExpression()), !dbg !7
  ret void
}

declare void @llvm.dbg.declare(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.cl", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(cc: DW_CC_LLVM_OpenCLKernel, types: !{null})
!5 = !DILocalVariable(name: "v", scope: !3, file: !1, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 1, scope: !3)
