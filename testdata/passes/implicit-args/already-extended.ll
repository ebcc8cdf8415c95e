; ARGS: --passes igc-wi-func-analysis,igc-device-enqueue-func-analysis,igc-callgraphscc-analysis,igc-add-implicit-args,igc-wi-func-resolution,igc-device-enqueue-func-resolution
; UNCHANGED
define void @sub(i32 %workDim) {
  ret void
}

define void @k(i32 %workDim, <8 x i32> %r0, <8 x i32> %payloadHeader) {
  call void @sub(i32 %workDim)
  ret void
}

!igc.functions = !{!100, !101}
!100 = !{ptr @sub, !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 3}}}}
!101 = !{ptr @k, !{!{!"function_type", i32 0}, !{!"implicit_arg_desc", !{i32 3}, !{i32 0}, !{i32 1}}}}
