; ARGS: --passes igc-wi-func-analysis,igc-device-enqueue-func-analysis,igc-callgraphscc-analysis,igc-add-implicit-args,igc-wi-func-resolution,igc-device-enqueue-func-resolution
; CHECK-LABEL: define void @k(
define void @k(i32 %d) {
; CHECK-NEXT: %groupId = extractelement <8 x i32> %r0, i32 1
  call i32 @__builtin_IB_get_group_id(i32 0)
; CHECK-NEXT: %groupId1 = extractelement <8 x i32> %r0, i32 6
  call i32 @__builtin_IB_get_group_id(i32 1)
; CHECK-NEXT: %groupId2 = extractelement <8 x i32> %r0, i32 7
  call i32 @__builtin_IB_get_group_id(i32 2)
; CHECK-NEXT: %cmpDim = icmp eq i32 %d, 0
; CHECK-NEXT: %tmpOffsetR0 = select i1 %cmpDim, i32 1, i32 5
; CHECK-NEXT: %offsetR0 = add i32 %d, %tmpOffsetR0
; CHECK-NEXT: %groupId3 = extractelement <8 x i32> %r0, i32 %offsetR0
  call i32 @__builtin_IB_get_group_id(i32 %d)
; CHECK-NEXT: %r0second = extractelement <8 x i32> %r0, i32 2
; CHECK-NEXT: %localThreadId = trunc i32 %r0second to i8
; CHECK-NEXT: %localThreadId4 = zext i8 %localThreadId to i32
  call i32 @__builtin_IB_get_local_thread_id()
; CHECK-NEXT: %localSize5 = extractelement <3 x i32> %localSize, i32 %d
  call i32 @__builtin_IB_get_local_size(i32 %d)
; CHECK-NEXT: %enqueuedLocalSize6 = extractelement <3 x i32> %enqueuedLocalSize, i32 1
  call i32 @__builtin_IB_get_enqueued_local_size(i32 1)
; CHECK-NEXT: %grid_origin = extractelement <3 x i32> %stageInGridOrigin, i32 0
  call i32 @__builtin_IB_get_stage_in_grid_origin(i32 0)
; CHECK-NEXT: %grid_size = extractelement <3 x i32> %stageInGridSize, i32 0
  call i32 @__builtin_IB_get_stage_in_grid_size(i32 0)
; CHECK-NEXT: %regionGroupSize7 = extractelement <3 x i32> %regionGroupSize, i32 2
  call i32 @__builtin_IB_get_region_group_size(i32 2)
; CHECK-NEXT: call void @use(ptr addrspace(1) %syncBuffer, ptr addrspace(1) %assertBufferPointer, ptr addrspace(1) %regionGroupBarrierBuffer)
  %sync = call ptr addrspace(1) @__builtin_IB_get_sync_buffer()
  %assert = call ptr addrspace(1) @__builtin_IB_get_assert_buffer()
  %barrier = call ptr addrspace(1) @__builtin_IB_get_region_group_barrier_buffer()
  call void @use(ptr addrspace(1) %sync, ptr addrspace(1) %assert, ptr addrspace(1) %barrier)
  ret void
}

declare i32 @__builtin_IB_get_group_id(i32)
declare i32 @__builtin_IB_get_local_thread_id()
declare i32 @__builtin_IB_get_local_size(i32)
declare i32 @__builtin_IB_get_enqueued_local_size(i32)
declare i32 @__builtin_IB_get_stage_in_grid_origin(i32)
declare i32 @__builtin_IB_get_stage_in_grid_size(i32)
declare i32 @__builtin_IB_get_region_group_size(i32)
declare ptr addrspace(1) @__builtin_IB_get_sync_buffer()
declare ptr addrspace(1) @__builtin_IB_get_assert_buffer()
declare ptr addrspace(1) @__builtin_IB_get_region_group_barrier_buffer()
declare void @use(ptr addrspace(1), ptr addrspace(1), ptr addrspace(1))

!igc.functions = !{!100}
!100 = !{ptr @k, !{!{!"function_type", i32 0}}}
