; ARGS: --passes igc-callgraphscc-analysis
define void @sub(ptr %s) {
  ret void
}

define void @k(ptr %s) {
  call void @sub(ptr %s) ; error: implicit-arg-struct: fields of a struct
  ret void
}

!igc.functions = !{!100, !101}
!100 = !{ptr @sub, !{!{!"function_type", i32 0}, !{!"implicit_arg_desc", !{i32 18, !{!"explicit_arg_num", i32 0}, !{!"struct_arg_offset", i32 0}}}}}
!101 = !{ptr @k, !{!{!"function_type", i32 0}}}
