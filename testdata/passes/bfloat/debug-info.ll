; ARGS: --passes igc-bfloat-funcs-resolution
; CHECK: %1 = bitcast i16 %a to bfloat, !dbg [[AT:![0-9]+]]
; CHECK: %4 = bitcast bfloat %3 to i16, !dbg [[AT]]
; CHECK-NEXT: #dbg_value(i16 %4,
define i16 @f(i16 %a) !dbg !3 {
  %r = call i16 @_Z18__builtin_bf16_addtt(i16 %a, i16 %a), !dbg !4
    #dbg_value(i16 %r, !5, !DIExpression(), !4)
  ret i16 %r
}

declare i16 @_Z18__builtin_bf16_addtt(i16, i16)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.cl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 12, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 13, column: 3, scope: !3)
!5 = !DILocalVariable(name: "r", scope: !3)
