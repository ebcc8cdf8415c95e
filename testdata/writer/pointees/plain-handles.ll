; ARGS: -O0 --no-lints --llvm-version 14
; LLVM: 14
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64"

; Up to clang 16, a handle is a pointer like any other.

; CHECK: @k(%opencl.image2d_wo_t addrspace(1)* %out, %opencl.image2d_ro_t addrspace(1)* %in, %opencl.pipe_ro_t addrspace(1)* %pipe)
; CHECK-NOT: bitcast
; CHECK: %slot = alloca %opencl.image2d_ro_t addrspace(1)*
; CHECK-NOT: bitcast
; CHECK: %sampler = call spir_func %opencl.sampler_t addrspace(2)* @__translate_sampler_initializer(
; CHECK-NOT: bitcast
; CHECK: %id = call spir_func %opencl.reserve_id_t* @__reserve_read_pipe(
; CHECK-NOT: bitcast
; CHECK: ret void
define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(1) %pipe) !kernel_arg_access_qual !0 !kernel_arg_base_type !1 !kernel_arg_type_qual !2 {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %in, ptr %slot
  %image = load ptr addrspace(1), ptr %slot
  %sampler = call spir_func ptr addrspace(2) @__translate_sampler_initializer(i32 16)
  %pixel = call spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(ptr addrspace(1) %image, ptr addrspace(2) %sampler, <2 x i32> zeroinitializer)
  %id = call spir_func ptr @__reserve_read_pipe(ptr addrspace(1) %pipe, i32 1, i32 4, i32 4)
  call spir_func void @__commit_read_pipe(ptr addrspace(1) %pipe, ptr %id, i32 4, i32 4)
  ret void
}

declare spir_func ptr addrspace(2) @__translate_sampler_initializer(i32)
declare spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(ptr addrspace(1), ptr addrspace(2), <2 x i32>)
declare spir_func ptr @__reserve_read_pipe(ptr addrspace(1), i32, i32, i32)
declare spir_func void @__commit_read_pipe(ptr addrspace(1), ptr, i32, i32)

!0 = !{!"write_only", !"read_only", !"read_only"}
!1 = !{!"image2d_t", !"image2d_t", !"int"}
!2 = !{!"", !"", !"pipe"}
