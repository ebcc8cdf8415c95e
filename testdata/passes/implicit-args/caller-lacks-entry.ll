; ARGS: --passes igc-add-implicit-args
define void @sub() {
  ret void
}

define void @k() {
  call void @sub() ; error: implicit-arg-missing: which its caller `k` lacks
  ret void
}

!igc.functions = !{!100, !101}
!100 = !{ptr @sub, !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 3}}}}
!101 = !{ptr @k, !{!{!"function_type", i32 0}, !{!"implicit_arg_desc", !{i32 0}}}}
