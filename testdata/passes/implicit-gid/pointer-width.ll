; ARGS: --passes igc-add-implicit-gid
target datalayout = "p:16:16"

define void @k() !dbg !3 { ; error: pointer-width: not 16
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.cl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, line: 12, spFlags: DISPFlagDefinition, unit: !0)
