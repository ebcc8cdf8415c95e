; ARGS: --passes igc-device-enqueue-func-analysis,igc-serialize-metadata
; The two functions share their nodes, and only one list may change. -1 is "no number".
; CHECK: !{!"ModuleMD", !{{[0-9]+}}, !{{[0-9]+}}}
; CHECK-NEXT: !{!"isPrecise", i1 false}
; CHECK: !{!"FuncMDValue[0]", [[OTHER:![0-9]+]], !
; CHECK-NEXT: [[OTHER]] = !{!"localSize", i32 9}
; CHECK-NEXT: !{!"implicitArgInfoList", !{{[0-9]+}}, !{{[0-9]+}}}
; CHECK: !{!"implicitArgInfoListVec[1]", !
; CHECK-NEXT: !{!"argId", i32 42}
; CHECK-NEXT: !{!"explicitArgNum", i32 0}
; CHECK: !{!"FuncMDValue[1]", [[OTHER]], [[OLD:![0-9]+]]}
; CHECK-NEXT: [[OLD]] = !{!"implicitArgInfoList", !{{[0-9]+}}}
define spir_kernel void @k(ptr addrspace(1) %a) {
  call i32 @__builtin_IB_get_parent_event()
  call i32 @__builtin_IB_get_object_id(i32 0)
  ret void
}

define spir_kernel void @other() {
  ret void
}

declare i32 @__builtin_IB_get_parent_event()
declare i32 @__builtin_IB_get_object_id(i32)

!igc.functions = !{!100, !101}
!100 = !{ptr @k, !{!{!"function_type", i32 0}}}
!101 = !{ptr @other, !{!{!"function_type", i32 0}}}
!IGCMetadata = !{!0}
!0 = !{!"ModuleMD", !{!"isPrecise", i1 false}, !1}
!1 = !{!"FuncMD", !{!"FuncMDMap[0]", ptr @k}, !{!"FuncMDValue[0]", !2, !3}, !{!"FuncMDMap[1]", ptr @other}, !{!"FuncMDValue[1]", !2, !3}}
!2 = !{!"localSize", i32 9}
!3 = !{!"implicitArgInfoList", !{!"implicitArgInfoListVec[0]", !{!"argId", i32 40}, !{!"explicitArgNum", i32 -1}}}
