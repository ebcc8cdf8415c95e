; ARGS: --passes igc-add-implicit-gid
; CHECK: %globalId = call spir_func <3 x i64> @_Z26__intel_GlobalInvocationIdv(), !dbg !
define void @k() !dbg !3 {
  ret void
}

; A prologue in either of these would recurse for ever.
; CHECK: define spir_func <3 x i64> @_Z26__intel_GlobalInvocationIdv()
; CHECK-NEXT: call void @helper()
define spir_func <3 x i64> @_Z26__intel_GlobalInvocationIdv() !dbg !4 {
  call void @helper(), !dbg !6
  ret <3 x i64> zeroinitializer
}

; CHECK: define void @helper()
; CHECK-NEXT: ret void
define void @helper() !dbg !5 {
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.cl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, line: 12, spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "ids", file: !1, line: 22, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "helper", file: !1, line: 32, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocation(line: 23, scope: !4)
