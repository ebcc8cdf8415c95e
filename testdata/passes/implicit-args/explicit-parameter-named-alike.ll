; ARGS: --passes igc-wi-func-analysis,igc-device-enqueue-func-analysis,igc-callgraphscc-analysis,igc-add-implicit-args,igc-wi-func-resolution,igc-device-enqueue-func-resolution
; CHECK: define i32 @sub(i32 %workDim, i32 %workDim1)
; CHECK-NEXT: ret i32 %workDim1
define i32 @sub(i32 %workDim) {
  %n = call i32 @__builtin_IB_get_work_dim()
  ret i32 %n
}

define void @k() {
  ret void
}

declare i32 @__builtin_IB_get_work_dim()

!igc.functions = !{!100, !101}
!100 = !{ptr @sub, !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 3}}}}
!101 = !{ptr @k, !{!{!"function_type", i32 0}, !{!"implicit_arg_desc", !{i32 0}, !{i32 1}}}}
