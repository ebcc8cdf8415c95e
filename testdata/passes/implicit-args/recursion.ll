; ARGS: --passes igc-wi-func-analysis,igc-device-enqueue-func-analysis,igc-callgraphscc-analysis,igc-add-implicit-args,igc-wi-func-resolution,igc-device-enqueue-func-resolution
; NOT-RUN @swap @ping @pong: they recurse for ever
; IGC's mark on a recursive function does not stop the arguments. The numbers swap on each turn.
; CHECK: define void @swap(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %workDim, i32 %deviceEnqueueGetObjectId, i32 %deviceEnqueueGetObjectId1)
; CHECK-NEXT: call void @swap(ptr addrspace(1) %q, ptr addrspace(1) %p, i32 %workDim, i32 %deviceEnqueueGetObjectId1, i32 %deviceEnqueueGetObjectId)
define void @swap(ptr addrspace(1) %p, ptr addrspace(1) %q) "visaStackCall" {
  call i32 @__builtin_IB_get_object_id(i32 0)
  call i32 @__builtin_IB_get_work_dim()
  call void @swap(ptr addrspace(1) %q, ptr addrspace(1) %p)
  ret void
}

; CHECK: define void @ping(i32 %workDim, i32 %deviceEnqueueParentEvent)
; CHECK-NEXT: call void @pong(i32 %workDim, i32 %deviceEnqueueParentEvent)
define void @ping() {
  call i32 @__builtin_IB_get_parent_event()
  call void @pong()
  ret void
}

; CHECK: define void @pong(i32 %workDim, i32 %deviceEnqueueParentEvent)
; CHECK-NEXT: call void @leaf(i32 %workDim)
define void @pong() {
  call void @leaf()
  call void @ping()
  ret void
}

; Unlisted, so the analysis lists it.
; CHECK: define void @leaf(i32 %workDim)
define void @leaf() {
  call i32 @__builtin_IB_get_work_dim()
  ret void
}

declare i32 @__builtin_IB_get_object_id(i32)
declare i32 @__builtin_IB_get_work_dim()
declare i32 @__builtin_IB_get_parent_event()

!igc.functions = !{!100, !101, !102}
!100 = !{ptr @swap, !{!{!"function_type", i32 2}}}
!101 = !{ptr @ping, !{!{!"function_type", i32 2}}}
!102 = !{ptr @pong, !{!{!"function_type", i32 2}}}
