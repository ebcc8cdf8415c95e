; ARGS: --passes igc-wi-func-analysis,igc-wi-func-resolution,igc-device-enqueue-func-resolution
; The explicit parameter has the right type, but the analysis has only just made the list.
define void @fresh(i32 %n) {
  call i32 @__builtin_IB_get_work_dim() ; error: implicit-arg-missing: has no parameter for the implicit argument `workDim`
  ret void
}

define void @too_few() {
  call i32 @__builtin_IB_get_parent_event() ; error: implicit-arg-missing: has no parameter
  ret void
}

define void @wrong_type(float %x) {
  call i32 @__builtin_IB_get_parent_event() ; error: implicit-arg-missing: has no parameter
  ret void
}

define void @unlisted() {
  call i32 @__builtin_IB_get_parent_event() ; error: implicit-arg-missing: does not list
  ret void
}

declare i32 @__builtin_IB_get_work_dim()
declare i32 @__builtin_IB_get_parent_event()

!igc.functions = !{!100, !101, !102}
!100 = !{ptr @fresh, !{!{!"function_type", i32 2}}}
!101 = !{ptr @too_few, !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 40}}}}
!102 = !{ptr @wrong_type, !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 40}}}}
