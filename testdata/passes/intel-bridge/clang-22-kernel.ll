; ARGS: -O0 --abi intel
; CHECK: define spir_kernel void @k(ptr %out, <8 x i32> %r0, <8 x i32> %payloadHeader, ptr addrspace(1) %deviceEnqueueDefaultDeviceQueue) !kernel_arg_type
; CHECK-NEXT: call spir_func void @__clang_ocl_kern_imp_k(ptr %out, ptr addrspace(1) %deviceEnqueueDefaultDeviceQueue)
define spir_kernel void @k(ptr %out) !kernel_arg_type !0 {
  call spir_func void @__clang_ocl_kern_imp_k(ptr %out)
  ret void
}

; CHECK: define spir_func void @__clang_ocl_kern_imp_k(ptr %out, ptr addrspace(1) %deviceEnqueueDefaultDeviceQueue) !kernel_arg_type
; CHECK-NEXT: %1 = alloca [8 x i8], align 8
; CHECK-NEXT: store ptr addrspace(1) %deviceEnqueueDefaultDeviceQueue, ptr %1, align 8
; CHECK-NEXT: %2 = load target("spirv.Queue"), ptr %1, align 8
; CHECK-NEXT: store target("spirv.Queue") %2, ptr %out
; CHECK: !{ptr @k, !
; CHECK: !{!"function_type", i32 0}
; CHECK: !{ptr @__clang_ocl_kern_imp_k, !
; CHECK: !{!"function_type", i32 2}
define spir_func void @__clang_ocl_kern_imp_k(ptr %out) !kernel_arg_type !0 {
  %queue = call spir_func target("spirv.Queue") @_Z17get_default_queuev()
  store target("spirv.Queue") %queue, ptr %out
  ret void
}

declare spir_func target("spirv.Queue") @_Z17get_default_queuev()

!0 = !{!"queue_t*"}
