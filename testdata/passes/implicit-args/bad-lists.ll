; ARGS: --passes igc-callgraphscc-analysis,igc-add-implicit-args
define void @unknown() { ; error: implicit-arg-id: unknown implicit argument 63
  ret void
}

define void @variadic(i32 %n, ...) { ; error: variadic-definition: Invalid user defined function being processed: variadic()
  ret void
}

define void @tail() {
  call void @needs()
  musttail call void @plain() ; error: implicit-arg-musttail: different implicit arguments
  ret void
}

define void @needs() {
  ret void
}

define void @plain() {
  ret void
}

!igc.functions = !{!100, !101, !102, !103}
!100 = !{ptr @unknown, !{!{!"function_type", i32 0}, !{!"implicit_arg_desc", !{i32 63}}}}
!101 = !{ptr @variadic, !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 3}}}}
!102 = !{ptr @tail, !{!{!"function_type", i32 2}}}
!103 = !{ptr @needs, !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 3}}}}
