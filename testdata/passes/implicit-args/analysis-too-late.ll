; ARGS: --passes igc-wi-func-analysis,igc-add-implicit-args,igc-device-enqueue-func-analysis
define void @k() { ; error: implicit-arg-order: has its implicit parameters already
  call i32 @__builtin_IB_get_parent_event()
  ret void
}

declare i32 @__builtin_IB_get_parent_event()

!igc.functions = !{!100}
!100 = !{ptr @k, !{!{!"function_type", i32 0}}}
