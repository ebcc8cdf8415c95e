; ARGS: --passes igc-add-implicit-args
; Only the new one counts.
; CHECK: define void @k(i32 %workDim)
define void @k() {
  ret void
}

!igc.functions = !{!100}
!100 = !{ptr @k, !{!{!"function_type", i32 0}, !{!"implicit_arg_desc", !{i32 0}}}}
!IGCMetadata = !{!0}
!0 = !{!"ModuleMD", !{!"FuncMD", !{!"FuncMDMap[0]", ptr @k}, !{!"FuncMDValue[0]", !1}}}
!1 = !{!"implicitArgInfoList", !{!"implicitArgInfoListVec[0]", !{!"argId", i32 3}}}
