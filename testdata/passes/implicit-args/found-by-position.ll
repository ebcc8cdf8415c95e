; ARGS: --passes igc-wi-func-resolution
; NOT-RUN: the function already has its implicit parameter, which a run fills like any other
; CHECK: ret i32 %second
define i32 @k(i32 %workDim, i32 %second) {
  %n = call i32 @__builtin_IB_get_work_dim()
  ret i32 %n
}

declare i32 @__builtin_IB_get_work_dim()

!igc.functions = !{!100}
!100 = !{ptr @k, !{!{!"function_type", i32 0}, !{!"implicit_arg_desc", !{i32 3}}}}
