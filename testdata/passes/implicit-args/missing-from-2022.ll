; ARGS: --passes igc-wi-func-analysis,igc-device-enqueue-func-analysis,igc-callgraphscc-analysis,igc-add-implicit-args,igc-wi-func-resolution,igc-device-enqueue-func-resolution --implicit-ids 2022
define void @k() {
  call ptr addrspace(1) @__builtin_IB_get_assert_buffer() ; error: implicit-arg-id: the ids of 2022 have none
  ret void
}

declare ptr addrspace(1) @__builtin_IB_get_assert_buffer()

!igc.functions = !{!100}
!100 = !{ptr @k, !{!{!"function_type", i32 0}}}
