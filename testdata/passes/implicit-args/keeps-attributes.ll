; ARGS: --passes igc-add-implicit-args
; CHECK: define internal spir_func signext i8 @sub(ptr byval(i32) %p, i8 signext %workDim, i32 %workDim1) #{{[0-9]+}} !kernel_arg_type !
define internal spir_func signext i8 @sub(ptr byval(i32) %p, i8 signext %workDim) noinline !kernel_arg_type !0 {
  ret i8 %workDim
}

; CHECK: %result = tail call spir_func signext i8 @sub(ptr byval(i32) %p, i8 signext 1, i32 %workDim) #{{[0-9]+}} [ "tag"(i32 9) ], !note !
define spir_kernel void @k(ptr %p) {
  %result = tail call spir_func signext i8 @sub(ptr byval(i32) %p, i8 signext 1) nounwind [ "tag"(i32 9) ], !note !0
  ret void
}

!igc.functions = !{!100, !101}
!100 = !{ptr @sub, !{!{!"function_type", i32 2}, !{!"implicit_arg_desc", !{i32 3}}}}
!101 = !{ptr @k, !{!{!"function_type", i32 0}, !{!"implicit_arg_desc", !{i32 0}, !{i32 3}}}}
!0 = !{!"int"}
