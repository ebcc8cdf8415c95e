; ARGS: --passes ocl20to12
; CHECK: tail call spir_func void @_Z9mem_fencej(i32 noundef 1) #{{[0-9]+}}, !dbg [[AT:![0-9]+]]
; CHECK: declare spir_func void @_Z9mem_fencej(i32 noundef) [[ATTRIBUTES:#[0-9]+]]
; CHECK: attributes [[ATTRIBUTES]] = { convergent nounwind }
; CHECK: [[AT]] = !DILocation(line: 13, column: 3,
define spir_kernel void @k() !dbg !3 {
  tail call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 noundef 1, i32 noundef 0, i32 noundef 1) convergent, !dbg !4
  ret void
}

declare spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 noundef, i32 noundef, i32 noundef) convergent nounwind

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.cl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, line: 12, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 13, column: 3, scope: !3)
