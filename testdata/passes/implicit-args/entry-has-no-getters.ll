; ARGS: --passes igc-wi-func-resolution
define void @k() {
  call i32 @__builtin_IB_get_work_dim() ; error: implicit-arg-missing: does not list
  ret void
}

declare i32 @__builtin_IB_get_work_dim()

!igc.functions = !{!100}
!100 = !{ptr @k, !{!{!"function_type", i32 0}}}
