; ARGS: --emit spv -O0
target triple = "spir64"

; CHECK-NOT: OpCapability Linkage
; CHECK: OpEntryPoint Kernel @outer "outer"
; CHECK: OpEntryPoint Kernel @inner "inner"
; CHECK: OpExecutionMode @outer LocalSize 8 2 1
; CHECK: OpExecutionMode @outer VecTypeHint 262149
; CHECK: OpString "kernel_arg_type.outer.uint*,"
; CHECK: OpString "kernel_arg_type_qual.outer.restrict,"
; BACK: !{!"uint*"}
; BACK: !{!"counts"}

; An entry point may not be called, so it forwards to the body that the other kernel calls.
; CHECK: @inner.body = OpFunction
define spir_kernel void @inner(ptr addrspace(1) %p) {
  store i32 7, ptr addrspace(1) %p
  ret void
}

; CHECK: @outer = OpFunction
; CHECK-NEXT: %counts = OpFunctionParameter ptr<CrossWorkgroup, i32>
; CHECK: @inner = OpFunction
; CHECK: OpFunctionCall void @inner.body
define spir_kernel void @outer(ptr addrspace(1) noalias %0) !kernel_arg_type !0 !kernel_arg_base_type !0 !kernel_arg_type_qual !1 !kernel_arg_name !2 !reqd_work_group_size !3 !vec_type_hint !4 {
  call spir_kernel void @inner(ptr addrspace(1) %0)
  ret void
}

!0 = !{!"uint*"}
!1 = !{!"restrict"}
!2 = !{!"counts"}
!3 = !{i32 8, i32 2, i32 1}
!4 = !{<4 x float> undef, i32 0}
