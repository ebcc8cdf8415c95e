; LLVM drops debug info whose `!dbg` is no location, but it cannot read a chain that has one.
; BROKEN-DEBUG-INFO
; ARGS: --passes inline
; CHECK-LABEL: @caller(
; CHECK-NEXT: store i8 0, ptr %p, align 1, !dbg [[CALL:![0-9]+]]
; CHECK: [[CALL]] = distinct !DILocation(line: 0,

define void @callee(ptr %p) alwaysinline !dbg !3 {
  store i8 0, ptr %p, align 1, !dbg !2
  ret void
}

define void @caller(ptr %p) !dbg !4 {
  call void @callee(ptr %p), !dbg !2
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "a.c", directory: "/")
!3 = distinct !DISubprogram(name: "f", file: !2, spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "g", file: !2, spFlags: DISPFlagDefinition, unit: !0)
