; ARGS: --passes igc-wi-func-analysis,igc-device-enqueue-func-analysis,igc-callgraphscc-analysis,igc-add-implicit-args,igc-wi-func-resolution,igc-device-enqueue-func-resolution,igc-wi-func-analysis,igc-device-enqueue-func-analysis,igc-callgraphscc-analysis,igc-add-implicit-args,igc-wi-func-resolution,igc-device-enqueue-func-resolution
; CHECK: define void @sub(i32 %workDim) {
; CHECK: define void @k(<8 x i32> %r0, <8 x i32> %payloadHeader, i32 %workDim) {
; CHECK-NEXT: call void @sub(i32 %workDim)
define void @sub() {
  call i32 @__builtin_IB_get_work_dim()
  ret void
}

define void @k() {
  call void @sub()
  ret void
}

declare i32 @__builtin_IB_get_work_dim()

!igc.functions = !{!100, !101}
!100 = !{ptr @sub, !{!{!"function_type", i32 2}}}
!101 = !{ptr @k, !{!{!"function_type", i32 0}}}
