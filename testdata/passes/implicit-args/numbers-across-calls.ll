; ARGS: --passes igc-wi-func-analysis,igc-device-enqueue-func-analysis,igc-callgraphscc-analysis,igc-add-implicit-args,igc-wi-func-resolution,igc-device-enqueue-func-resolution
; CHECK: define i32 @sub(ptr addrspace(1) %p, i32 %deviceEnqueueGetObjectId, i32 %deviceEnqueueGetBlockSimdSize)
; CHECK-NEXT: add i32 %deviceEnqueueGetObjectId, %deviceEnqueueGetBlockSimdSize
define i32 @sub(ptr addrspace(1) %p) {
  %id = call i32 @__builtin_IB_get_object_id(i32 0)
  %simd = call i32 @__builtin_IB_get_block_simd_size(i32 5)
  %sum = add i32 %id, %simd
  ret i32 %sum
}

; An object's number follows the argument, also through a variable; a block's does not change.
; CHECK: define spir_kernel void @k(i32 %n, ptr addrspace(1) %a, ptr addrspace(1) %b, <8 x i32> %r0, <8 x i32> %payloadHeader, i32 %deviceEnqueueGetObjectId, i32 %deviceEnqueueGetObjectId1, i32 %deviceEnqueueGetBlockSimdSize)
; CHECK: call i32 @sub(ptr addrspace(1) %loaded, i32 %deviceEnqueueGetObjectId1, i32 %deviceEnqueueGetBlockSimdSize)
; CHECK: call i32 @sub(ptr addrspace(1) %inside, i32 %deviceEnqueueGetObjectId, i32 %deviceEnqueueGetBlockSimdSize)
; CHECK: !{!"explicitArgNum", i32 5}
define spir_kernel void @k(i32 %n, ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %variable = alloca ptr addrspace(1)
  store ptr addrspace(1) %b, ptr %variable
  %loaded = load ptr addrspace(1), ptr %variable
  call i32 @sub(ptr addrspace(1) %loaded)
  %inside = getelementptr i32, ptr addrspace(1) %a, i32 %n
  call i32 @sub(ptr addrspace(1) %inside)
  ret void
}

declare i32 @__builtin_IB_get_object_id(i32)
declare i32 @__builtin_IB_get_block_simd_size(i32)

!igc.functions = !{!100, !101}
!100 = !{ptr @sub, !{!{!"function_type", i32 2}}}
!101 = !{ptr @k, !{!{!"function_type", i32 0}}}
