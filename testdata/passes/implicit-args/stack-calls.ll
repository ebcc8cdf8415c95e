; ARGS: --passes igc-wi-func-analysis,igc-device-enqueue-func-analysis,igc-callgraphscc-analysis,igc-add-implicit-args,igc-wi-func-resolution,igc-device-enqueue-func-resolution
; CHECK: define void @stack()
; CHECK-NEXT: call i32 @below()
define void @stack() "visaStackCall" {
  call i32 @below()
  ret void
}

; One getter serves every use.
; CHECK: define i32 @below()
; CHECK-NEXT: entry:
; CHECK-NEXT: %0 = call i16 @llvm.genx.GenISA.getLocalID.X.i16()
; CHECK-NEXT: %1 = call <8 x i32> @llvm.genx.GenISA.getR0.v8i32()
; CHECK-NEXT: %2 = call ptr addrspace(1) @llvm.genx.GenISA.getSyncBuffer.p1()
; CHECK-NEXT: br label %next
; CHECK-NOT: call
; CHECK: ret i32
define i32 @below() {
entry:
  br label %next
next:
  %a = call i32 @__builtin_IB_get_local_id_x()
  %b = call i32 @__builtin_IB_get_local_id_x()
  %c = call i32 @__builtin_IB_get_group_id(i32 0)
  %d = call ptr addrspace(1) @__builtin_IB_get_sync_buffer()
  ret i32 %b
}

; There is no getter for this one, and every caller is known.
; CHECK: define i32 @enqueues(i32 %deviceEnqueueParentEvent)
define i32 @enqueues() "visaStackCall" {
  %e = call i32 @__builtin_IB_get_parent_event()
  ret i32 %e
}

; CHECK: define spir_kernel void @k(
; CHECK-NEXT: call void @stack()
; CHECK-NEXT: call i32 @enqueues(i32 %deviceEnqueueParentEvent)
; CHECK: !{ptr @stack, !
; CHECK: !{!"implicit_arg_desc"}
define spir_kernel void @k() {
  call void @stack()
  call i32 @enqueues()
  ret void
}

declare i32 @__builtin_IB_get_local_id_x()
declare i32 @__builtin_IB_get_group_id(i32)
declare ptr addrspace(1) @__builtin_IB_get_sync_buffer()
declare i32 @__builtin_IB_get_parent_event()

!igc.functions = !{!100, !101, !102, !103}
!100 = !{ptr @stack, !{!{!"function_type", i32 2}, !{!"implicit_arg_desc"}}}
!101 = !{ptr @below, !{!{!"function_type", i32 2}}}
!102 = !{ptr @enqueues, !{!{!"function_type", i32 2}}}
!103 = !{ptr @k, !{!{!"function_type", i32 0}}}
