; ARGS: --passes igc-wi-func-analysis,igc-device-enqueue-func-analysis,igc-callgraphscc-analysis,igc-add-implicit-args,igc-wi-func-resolution,igc-device-enqueue-func-resolution --implicit-ids 2022
; CHECK: define i32 @k(<8 x i32> %r0, <8 x i32> %payloadHeader, i32 %workDim, ptr %privateBase, i32 %deviceEnqueueParentEvent)
; CHECK: ret i32 %deviceEnqueueParentEvent
; CHECK: = !{i32 2}
; CHECK-NEXT: = !{i32 12}
; CHECK-NEXT: = !{i32 43}
define i32 @k() {
  call i32 @__builtin_IB_get_work_dim()
  %event = call i32 @__builtin_IB_get_parent_event()
  ret i32 %event
}

declare i32 @__builtin_IB_get_work_dim()
declare i32 @__builtin_IB_get_parent_event()

!igc.functions = !{!100}
!100 = !{ptr @k, !{!{!"function_type", i32 0}, !{!"implicit_arg_desc", !{i32 12}}}}
