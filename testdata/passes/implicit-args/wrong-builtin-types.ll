; ARGS: --passes igc-wi-func-analysis,igc-device-enqueue-func-analysis,igc-callgraphscc-analysis,igc-add-implicit-args,igc-wi-func-resolution,igc-device-enqueue-func-resolution
define void @k() {
  call float @__builtin_IB_get_parent_event() ; error: builtin-signature: Unexpected function signature
  call ptr @__builtin_IB_get_event_pool() ; error: builtin-signature: Unexpected function signature
  call i16 @__builtin_IB_get_work_dim() ; error: builtin-signature: Unexpected function signature
  call i32 @__builtin_IB_get_local_size() ; error: builtin-signature: Unexpected function signature
  call i32 @__builtin_IB_get_local_id_x(i32 0) ; error: builtin-signature: Unexpected function signature
  ret void
}

declare float @__builtin_IB_get_parent_event()
declare ptr @__builtin_IB_get_event_pool()
declare i16 @__builtin_IB_get_work_dim()
declare i32 @__builtin_IB_get_local_size()
declare i32 @__builtin_IB_get_local_id_x(i32)

!igc.functions = !{!100}
!100 = !{ptr @k, !{!{!"function_type", i32 0}}}
