; ARGS: --passes igc-device-enqueue-func-analysis,igc-device-enqueue-func-analysis
; Plain entries in order of use, then numbered ones by id and number. A second run adds nothing.
; CHECK-NOT: IGCMetadata
; CHECK: !{!"implicit_arg_desc", [[A:![0-9]+]], [[B:![0-9]+]], [[C:![0-9]+]], [[D:![0-9]+]], [[E:![0-9]+]]}
; CHECK-NEXT: [[A]] = !{i32 40}
; CHECK-NEXT: [[B]] = !{i32 37}
; CHECK-NEXT: [[C]] = !{i32 42, !
; CHECK-NEXT: !{!"explicit_arg_num", i32 0}
; CHECK-NEXT: [[D]] = !{i32 42, !
; CHECK-NEXT: !{!"explicit_arg_num", i32 1}
; CHECK-NEXT: [[E]] = !{i32 43, !
; CHECK-NEXT: !{!"explicit_arg_num", i32 7}
define spir_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  call i32 @__builtin_IB_get_block_simd_size(i32 7)
  call i32 @__builtin_IB_get_object_id(i32 1)
  call i32 @__builtin_IB_get_parent_event()
  call i32 @__builtin_IB_get_object_id(i32 0)
  call ptr addrspace(1) @__builtin_IB_get_default_device_queue()
  call i32 @__builtin_IB_get_object_id(i32 1)
  call i32 @__builtin_IB_get_parent_event()
  ret void
}

declare i32 @__builtin_IB_get_block_simd_size(i32)
declare i32 @__builtin_IB_get_object_id(i32)
declare i32 @__builtin_IB_get_parent_event()
declare ptr addrspace(1) @__builtin_IB_get_default_device_queue()

!igc.functions = !{!100}
!100 = !{ptr @k, !{!{!"function_type", i32 0}, !{!"implicit_arg_desc"}}}
