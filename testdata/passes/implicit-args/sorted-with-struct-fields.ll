; ARGS: --passes igc-callgraphscc-analysis,igc-add-implicit-args
; Struct fields come last, by number and offset, and large ones do not wrap.
; CHECK: define void @k(ptr %s, ptr %t, <8 x i32> %r0, i32 %workDim, i32 %deviceEnqueueParentEvent, i8 %const_reg_byte, i32 %const_reg_dword, float %const_reg_fp32)
; CHECK: !{!"struct_arg_offset", i32 4}
; CHECK: !{!"struct_arg_offset", i32 2048}
; CHECK: !{!"explicit_arg_num", i32 1500}
define void @k(ptr %s, ptr %t) {
  call void @sub()
  ret void
}

define void @sub() {
  ret void
}

!igc.functions = !{!100, !101}
!100 = !{ptr @k, !{!{!"function_type", i32 0}, !{!"implicit_arg_desc", !{i32 16, !{!"explicit_arg_num", i32 1500}, !{!"struct_arg_offset", i32 0}}, !{i32 18, !{!"explicit_arg_num", i32 0}, !{!"struct_arg_offset", i32 2048}}, !{i32 40}, !{i32 20, !{!"explicit_arg_num", i32 0}, !{!"struct_arg_offset", i32 4}}, !{i32 0}}}}
!101 = !{ptr @sub, !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 3}}}}
