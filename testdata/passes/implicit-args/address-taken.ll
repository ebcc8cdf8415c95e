; ARGS: --passes igc-wi-func-analysis,igc-device-enqueue-func-analysis,igc-callgraphscc-analysis,igc-add-implicit-args,igc-wi-func-resolution,igc-device-enqueue-func-resolution
@table = constant ptr @in_table
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"

define void @in_table() { ; error: implicit-arg-indirect: its address is taken
  call i32 @__builtin_IB_get_work_dim()
  ret void
}

define void @marked() "referenced-indirectly" { ; error: implicit-arg-indirect: its address is taken
  call i32 @__builtin_IB_get_parent_event()
  ret void
}

define void @miscalled() { ; error: implicit-arg-indirect: its address is taken
  call i32 @__builtin_IB_get_parent_event()
  ret void
}

define void @kept() {
  call i32 @__builtin_IB_get_parent_event()
  call void @miscalled(i32 1) ; warning: callee-type-mismatch: is called as
  ret void
}

declare i32 @__builtin_IB_get_work_dim()
declare i32 @__builtin_IB_get_parent_event()

!igc.functions = !{!100, !101, !102, !103}
!100 = !{ptr @in_table, !{!{!"function_type", i32 2}}}
!101 = !{ptr @marked, !{!{!"function_type", i32 2}}}
!102 = !{ptr @miscalled, !{!{!"function_type", i32 2}}}
!103 = !{ptr @kept, !{!{!"function_type", i32 2}}}
