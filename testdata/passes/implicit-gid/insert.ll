; ARGS: --passes igc-add-implicit-gid,ImplicitGlobalId
; A clash renames the value but not the variable, and a second run adds nothing.
; CHECK-LABEL: define void @k(
; CHECK-NEXT: %globalId = call <3 x i32> @_Z26__intel_GlobalInvocationIdv(){{$}}
; CHECK-NEXT: %__ocl_dbg_gid01 = extractelement <3 x i32> %globalId, i64 0, !implicitGlobalID [[MARK:![0-9]+]]
; CHECK: #dbg_value(i32 %__ocl_dbg_gid01, [[VARIABLE:![0-9]+]], !DIExpression(), [[AT:![0-9]+]])
; CHECK-NEXT: call void @llvm.genx.GenISA.dummyInstID.i32(i32 %__ocl_dbg_gid01), !dbg [[AT]], !implicitGlobalID [[MARK]], !__ocl_dbg_gid0 [[MARK]]
; CHECK-NOT: GlobalInvocationId
; CHECK: dummyInstID.i32(i32 %__ocl_dbg_grid2)
; CHECK-NEXT: %x = alloca i32
; CHECK-LABEL: define void @without_subprogram(
; CHECK-NEXT: ret void
; CHECK: [[MARK]] = !{null}
; CHECK: [[VARIABLE]] = !DILocalVariable(name: "__ocl_dbg_gid0", scope: !{{[0-9]+}}, line: 1, type: !
; CHECK: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
; CHECK: [[AT]] = !DILocation(line: 12, scope: !
target datalayout = "p:32:32"

define void @k(i32 %__ocl_dbg_gid0) !dbg !3 {
  %x = alloca i32
    #dbg_declare(ptr %x, !4, !DIExpression(), !5)
  ret void
}

define void @without_subprogram() {
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.cl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, line: 12, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 13, scope: !3)
