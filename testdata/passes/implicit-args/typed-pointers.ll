; ARGS: --passes igc-wi-func-analysis,igc-device-enqueue-func-analysis,igc-callgraphscc-analysis,igc-add-implicit-args,igc-wi-func-resolution,igc-device-enqueue-func-resolution
; NOT-RUN: it stores to the event pool, which the interpreter lacks
; CHECK: @launch = constant void ()* bitcast (void (<8 x i32>, <8 x i32>, i8 addrspace(1)*)* @k to void ()*)
; CHECK: %1 = bitcast i8 addrspace(1)* %deviceEnqueueEventPool to i32 addrspace(1)*
; CHECK-NEXT: store i32 0, i32 addrspace(1)* %1
; CHECK: call void @sub(i8 addrspace(1)* %deviceEnqueueEventPool)
; CHECK: !{void (<8 x i32>, <8 x i32>, i8 addrspace(1)*)* @k}
; CHECK: !{void (i8 addrspace(1)*)* @sub, !
; CHECK: !{!"FuncMDMap[0]", void (i8 addrspace(1)*)* @sub}
@launch = constant void ()* @k

define void @sub() {
  %pool = call i32 addrspace(1)* @__builtin_IB_get_event_pool()
  store i32 0, i32 addrspace(1)* %pool
  ret void
}

define spir_kernel void @k() {
  call void @sub()
  ret void
}

declare i32 addrspace(1)* @__builtin_IB_get_event_pool()

!pixel_phase = !{!0}
!0 = !{void ()* @k}
!igc.functions = !{!100, !101}
!100 = !{void ()* @sub, !{!{!"function_type", i32 2}}}
!101 = !{void ()* @k, !{!{!"function_type", i32 0}}}
