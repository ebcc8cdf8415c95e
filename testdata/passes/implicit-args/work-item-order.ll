; ARGS: --passes igc-wi-func-analysis,igc-add-implicit-args
; CHECK: define void @k(<8 x i32> %r0, <8 x i32> %payloadHeader, <3 x i32> %localSize, i16 %localIdX, i16 %localIdY, i16 %localIdZ, <3 x i32> %enqueuedLocalSize, i32 %regionGroupWGCount)
define void @k() {
  call i32 @__builtin_IB_get_region_group_wg_count()
  call i32 @__builtin_IB_get_enqueued_local_size(i32 0)
  call i32 @__builtin_IB_get_local_id_y()
  call i32 @__builtin_IB_get_local_size(i32 0)
  ret void
}

; Nothing carries over to the next function.
; CHECK: define void @next(<8 x i32> %r0, <8 x i32> %payloadHeader)
define void @next() {
  ret void
}

; CHECK: define void @subroutine()
define void @subroutine() {
  ret void
}

declare i32 @__builtin_IB_get_region_group_wg_count()
declare i32 @__builtin_IB_get_enqueued_local_size(i32)
declare i32 @__builtin_IB_get_local_id_y()
declare i32 @__builtin_IB_get_local_size(i32)

!igc.functions = !{!100, !101, !102}
!100 = !{ptr @k, !{!{!"function_type", i32 0}}}
!101 = !{ptr @next, !{!{!"function_type", i32 0}}}
!102 = !{ptr @subroutine, !{!{!"function_type", i32 2}}}
