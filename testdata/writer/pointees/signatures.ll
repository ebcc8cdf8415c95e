; ARGS: -O0 --no-lints --llvm-version 14
; LLVM: 14
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64"

%struct.ndrange_t = type { i32, [3 x i64], [3 x i64], [3 x i64] }
%struct.holder = type { target("spirv.Sampler"), ptr }

; CHECK: %struct.holder = type { %opencl.sampler_t addrspace(2)*, i8* }
; CHECK: %opencl.sampler_t = type opaque
; CHECK: @own(i8 addrspace(1)*, %struct.holder* byval(%struct.holder))
declare spir_func ptr @own(ptr addrspace(1), ptr byval(%struct.holder))
; CHECK: (<4 x float>, <4 x float> addrspace(3)*)
declare spir_func <4 x float> @_Z5fractDv4_fPU3AS3S_(<4 x float>, ptr addrspace(3))
; CHECK: (i64, half addrspace(1)*)
declare spir_func float @_Z10vload_halfmPU3AS1KDh(i64, ptr addrspace(1))
; CHECK: (i64 addrspace(4)*, i64)
declare spir_func i64 @_Z16atomic_fetch_addPU3AS4VU7_Atomicll(ptr addrspace(4), i64)
; CHECK: (i32, %opencl.event_t* addrspace(4)*)
declare spir_func void @_Z17wait_group_eventsiPU3AS49ocl_event(i32, ptr addrspace(4))
; CHECK: (%opencl.image2d_array_depth_rw_t addrspace(1)*, %opencl.image1d_buffer_wo_t addrspace(1)*, %opencl.pipe_wo_t addrspace(1)*)
declare spir_func void @handles(target("spirv.Image", void, 1, 1, 1, 0, 0, 0, 2), target("spirv.Image", void, 5, 0, 0, 0, 0, 0, 1), target("spirv.Pipe", 1))
; CHECK: (%struct.ndrange_t* sret(%struct.ndrange_t), i64 addrspace(4)*)
declare spir_func void @_Z10ndrange_2DPU3AS4Km(ptr sret(%struct.ndrange_t), ptr addrspace(4))
; CHECK: (%opencl.queue_t*, i32, %struct.ndrange_t*, i32, %opencl.clk_event_t* addrspace(4)*, %opencl.clk_event_t* addrspace(4)*, i8 addrspace(4)*, i8 addrspace(4)*, i32, i64*)
declare spir_func i32 @__enqueue_kernel_events_varargs(target("spirv.Queue"), i32, ptr, i32, ptr addrspace(4), ptr addrspace(4), ptr addrspace(4), ptr addrspace(4), i32, ptr)
; CHECK: @llvm.memcpy.p0i8.p1i8.i64(i8*, i8 addrspace(1)*, i64, i1)
declare void @llvm.memcpy.p0.p1.i64(ptr, ptr addrspace(1), i64, i1)

; CHECK: define spir_kernel void @k(<3 x float> addrspace(3)* %a, i32 addrspace(1)* %b, %struct.ndrange_t addrspace(1)* %c, <8 x i32> addrspace(3)* align 32 %d, i8 addrspace(1)* %e, i16 addrspace(1)* %f)
define spir_kernel void @k(ptr addrspace(3) %a, ptr addrspace(1) %b, ptr addrspace(1) %c, ptr addrspace(3) align 32 %d, ptr addrspace(1) %e, ptr addrspace(1) %f) !kernel_arg_base_type !0 {
  %size = getelementptr %struct.ndrange_t, ptr addrspace(1) %c, i64 0, i32 1
  store i64 0, ptr addrspace(1) %size
  store i16 0, ptr addrspace(3) %d
  store i16 0, ptr addrspace(1) %e
  store i16 0, ptr addrspace(1) %f
  ret void
}

; CHECK: define spir_kernel void @inner(float addrspace(1)* %p)
define spir_kernel void @inner(ptr addrspace(1) %p) {
  store float 1.0, ptr addrspace(1) %p
  ret void
}

; CHECK: call spir_kernel void bitcast (void (float addrspace(1)*)* @inner to void (i8 addrspace(1)*)*)(
define spir_func void @outer(ptr addrspace(1) %p) {
  call spir_kernel void @inner(ptr addrspace(1) %p)
  ret void
}

!0 = !{!"float __attribute__((ext_vector_type(3)))*", !"_Atomic(unsigned int)*", !"ndrange_t*", !"struct unseen*", !"void*", !"enum small*"}
