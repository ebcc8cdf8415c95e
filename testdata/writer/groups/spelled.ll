; ARGS: --emit spv -O0
; NOT-RUN: the interpreter knows only OpenCL C's names
; Calls that spell their instruction pass its operands as they are.
; CHECK-NOT: Import
target triple = "spir64"

; CHECK-LABEL: @synchronize = OpFunction
; CHECK: OpControlBarrier 2:i32 1:i32 528:i32
; CHECK: %old = OpAtomicUMin i32 {{%.+}} 1:i32 %semantics %x
; CHECK: OpAtomicCompareExchange i32 {{%.+}} 1:i32 0:i32 0:i32 %old %x
; CHECK: OpGroupNonUniformIAdd i32 3:i32 ClusteredReduce %swapped 4:i32
; BACK: @_Z30sub_group_clustered_reduce_addij(
define spir_func i32 @synchronize(ptr addrspace(1) %p, i32 %semantics, i32 %x) {
  call spir_func void @_Z22__spirv_ControlBarrieriii(i32 2, i32 1, i32 528)
  %old = call spir_func i32 @_Z18__spirv_AtomicUMinPU3AS1jiij(ptr addrspace(1) %p, i32 1, i32 %semantics, i32 %x)
  %swapped = call spir_func i32 @__spirv_AtomicCompareExchangeWeak(ptr addrspace(1) %p, i32 1, i32 0, i32 0, i32 %old, i32 %x)
  %sum = call spir_func i32 @_Z27__spirv_GroupNonUniformIAddiiij(i32 3, i32 3, i32 %swapped, i32 4)
  ret i32 %sum
}

; A sampled image is made again in the block that uses it.
; CHECK-LABEL: @sample = OpFunction
; CHECK: %later = OpLabel
; CHECK-NEXT: [[BOTH:%.+]] = OpSampledImage {{.*}} %image %sampler
; CHECK-NEXT: OpImageSampleExplicitLod <4 x i32> [[BOTH]] %at Lod|ZeroExtend
; BACK: @_Z12read_imageui14ocl_image2d_ro11ocl_samplerDv2_f(
define spir_func <4 x i32> @sample(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image, target("spirv.Sampler") %sampler, <2 x float> %at) {
  %both = call spir_func target("spirv.SampledImage", void, 1, 0, 0, 0, 0, 0, 0) @__spirv_SampledImage(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image, target("spirv.Sampler") %sampler)
  br label %later

later:
  %texel = call spir_func <4 x i32> @__spirv_ImageSampleExplicitLod_Ruint4(target("spirv.SampledImage", void, 1, 0, 0, 0, 0, 0, 0) %both, <2 x float> %at, i32 2, float 0.0)
  ret <4 x i32> %texel
}

declare spir_func void @_Z22__spirv_ControlBarrieriii(i32, i32, i32)
declare spir_func i32 @_Z18__spirv_AtomicUMinPU3AS1jiij(ptr addrspace(1), i32, i32, i32)
declare spir_func i32 @__spirv_AtomicCompareExchangeWeak(ptr addrspace(1), i32, i32, i32, i32, i32)
declare spir_func i32 @_Z27__spirv_GroupNonUniformIAddiiij(i32, i32, i32, i32)
declare spir_func target("spirv.SampledImage", void, 1, 0, 0, 0, 0, 0, 0) @__spirv_SampledImage(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0), target("spirv.Sampler"))
declare spir_func <4 x i32> @__spirv_ImageSampleExplicitLod_Ruint4(target("spirv.SampledImage", void, 1, 0, 0, 0, 0, 0, 0), <2 x float>, i32, float)
