; ARGS: --emit spv -O0
; NOT-RUN: the interpreter has no images
; CHECK: Version 1.4
; CHECK: OpCapability LiteralSampler
; CHECK-NOT: Import
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"
%opencl.image2d_ro_t = type opaque
%opencl.sampler_t = type opaque
%opencl.image1d_buffer_rw_t = type opaque
%opencl.image2d_depth_ro_t = type opaque
%opencl.image3d_ro_t = type opaque
%opencl.image2d_msaa_ro_t = type opaque

; CHECK-LABEL: @sampled = OpFunction
; CHECK: [[SAMPLER:%.+]] = OpCopyObject sampler {{.*}}RepeatMirrored{{.*}}1{{.*}}Linear
; CHECK: [[BOTH:%.+]] = OpSampledImage {{.*}} %image [[SAMPLER]]
; CHECK-NEXT: OpImageSampleExplicitLod <4 x f32> [[BOTH]] %at Lod 0{{.*}}:f32
; BACK: @__translate_sampler_initializer(i32 41)
; BACK: @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_f(
define spir_func <4 x float> @sampled(%opencl.image2d_ro_t addrspace(1)* %image, <2 x float> %at) {
entry:
  %0 = call spir_func %opencl.sampler_t addrspace(2)* @__translate_sampler_initializer(i32 41)
  %call = call spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_f(%opencl.image2d_ro_t addrspace(1)* %image, %opencl.sampler_t addrspace(2)* %0, <2 x float> %at)
  ret <4 x float> %call
}

; CHECK-LABEL: @signs = OpFunction
; CHECK: OpImageRead <4 x i32> %image %at ZeroExtend
; CHECK: OpImageWrite %image %at {{%[^ ]+}} ZeroExtend
; CHECK: OpImageRead <4 x i32> %image %at
; CHECK-NOT: Extend
; BACK: @_Z12read_imageui21ocl_image1d_buffer_rwi(
; BACK: @_Z13write_imageui21ocl_image1d_buffer_rwiDv4_j(
; BACK: @_Z11read_imagei21ocl_image1d_buffer_rwi(
; BACK: @_Z12write_imagei21ocl_image1d_buffer_rwiDv4_i(
define spir_func void @signs(%opencl.image1d_buffer_rw_t addrspace(1)* %image, i32 %at) {
entry:
  %call = call spir_func <4 x i32> @_Z12read_imageui21ocl_image1d_buffer_rwi(%opencl.image1d_buffer_rw_t addrspace(1)* %image, i32 %at)
  call spir_func void @_Z13write_imageui21ocl_image1d_buffer_rwiDv4_j(%opencl.image1d_buffer_rw_t addrspace(1)* %image, i32 %at, <4 x i32> %call)
  %call1 = call spir_func <4 x i32> @_Z11read_imagei21ocl_image1d_buffer_rwi(%opencl.image1d_buffer_rw_t addrspace(1)* %image, i32 %at)
  call spir_func void @_Z12write_imagei21ocl_image1d_buffer_rwiDv4_i(%opencl.image1d_buffer_rw_t addrspace(1)* %image, i32 %at, <4 x i32> %call1)
  ret void
}

; Sampling gives four components even of a depth.
; CHECK-LABEL: @depths = OpFunction
; CHECK: [[TEXEL:%.+]] = OpImageSampleExplicitLod <4 x f32>
; CHECK: OpCompositeExtract f32 [[TEXEL]] 0
; CHECK: OpImageRead f32 %image %at
; BACK: call spir_func float @_Z11read_imagef20ocl_image2d_depth_ro11ocl_samplerDv2_i(
; BACK: call spir_func float @_Z11read_imagef20ocl_image2d_depth_roDv2_i(
define spir_func float @depths(%opencl.image2d_depth_ro_t addrspace(1)* %image, %opencl.sampler_t addrspace(2)* %sampler, <2 x i32> %at) {
entry:
  %call = call spir_func float @_Z11read_imagef20ocl_image2d_depth_ro11ocl_samplerDv2_i(%opencl.image2d_depth_ro_t addrspace(1)* %image, %opencl.sampler_t addrspace(2)* %sampler, <2 x i32> %at)
  %call1 = call spir_func float @_Z11read_imagef20ocl_image2d_depth_roDv2_i(%opencl.image2d_depth_ro_t addrspace(1)* %image, <2 x i32> %at)
  %sub = fsub float %call, %call1
  ret float %sub
}

; CHECK-LABEL: @levels = OpFunction
; CHECK: OpImageSampleExplicitLod <4 x f32> {{%.+}} %at Lod %level
; CHECK: [[DX:%.+]] = OpVectorShuffle <3 x f32> %dx %dx 0 1 2
; CHECK: [[DY:%.+]] = OpVectorShuffle <3 x f32> %dy %dy 0 1 2
; CHECK: OpImageSampleExplicitLod <4 x f32> {{%.+}} %at Grad [[DX]] [[DY]]
; BACK: @_Z11read_imagef14ocl_image3d_ro11ocl_samplerDv4_ff(
; BACK: @_Z11read_imagef14ocl_image3d_ro11ocl_samplerDv4_fS1_S1_(
define spir_func <4 x float> @levels(%opencl.image3d_ro_t addrspace(1)* %image, %opencl.sampler_t addrspace(2)* %sampler, <4 x float> %at, float %level, <4 x float> %dx, <4 x float> %dy) {
entry:
  %call = call spir_func <4 x float> @_Z11read_imagef14ocl_image3d_ro11ocl_samplerDv4_ff(%opencl.image3d_ro_t addrspace(1)* %image, %opencl.sampler_t addrspace(2)* %sampler, <4 x float> %at, float %level)
  %call1 = call spir_func <4 x float> @_Z11read_imagef14ocl_image3d_ro11ocl_samplerDv4_fS1_S1_(%opencl.image3d_ro_t addrspace(1)* %image, %opencl.sampler_t addrspace(2)* %sampler, <4 x float> %at, <4 x float> %dx, <4 x float> %dy)
  %sub = fsub <4 x float> %call, %call1
  ret <4 x float> %sub
}

; CHECK-LABEL: @samples = OpFunction
; CHECK: [[COUNT:%.+]] = OpImageQuerySamples i32 %image
; CHECK: OpImageRead <4 x f32> %image %at Sample [[COUNT]]
; BACK: @_Z11read_imagef19ocl_image2d_msaa_roDv2_ii(
define spir_func <4 x float> @samples(%opencl.image2d_msaa_ro_t addrspace(1)* %image, <2 x i32> %at) {
entry:
  %call = call spir_func i32 @_Z21get_image_num_samples19ocl_image2d_msaa_ro(%opencl.image2d_msaa_ro_t addrspace(1)* %image)
  %call1 = call spir_func <4 x float> @_Z11read_imagef19ocl_image2d_msaa_roDv2_ii(%opencl.image2d_msaa_ro_t addrspace(1)* %image, <2 x i32> %at, i32 %call)
  ret <4 x float> %call1
}

declare spir_func %opencl.sampler_t addrspace(2)* @__translate_sampler_initializer(i32)
declare spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_f(%opencl.image2d_ro_t addrspace(1)*, %opencl.sampler_t addrspace(2)*, <2 x float>)
declare spir_func void @_Z13write_imageui21ocl_image1d_buffer_rwiDv4_j(%opencl.image1d_buffer_rw_t addrspace(1)*, i32, <4 x i32>)
declare spir_func <4 x i32> @_Z12read_imageui21ocl_image1d_buffer_rwi(%opencl.image1d_buffer_rw_t addrspace(1)*, i32)
declare spir_func void @_Z12write_imagei21ocl_image1d_buffer_rwiDv4_i(%opencl.image1d_buffer_rw_t addrspace(1)*, i32, <4 x i32>)
declare spir_func <4 x i32> @_Z11read_imagei21ocl_image1d_buffer_rwi(%opencl.image1d_buffer_rw_t addrspace(1)*, i32)
declare spir_func float @_Z11read_imagef20ocl_image2d_depth_ro11ocl_samplerDv2_i(%opencl.image2d_depth_ro_t addrspace(1)*, %opencl.sampler_t addrspace(2)*, <2 x i32>)
declare spir_func float @_Z11read_imagef20ocl_image2d_depth_roDv2_i(%opencl.image2d_depth_ro_t addrspace(1)*, <2 x i32>)
declare spir_func <4 x float> @_Z11read_imagef14ocl_image3d_ro11ocl_samplerDv4_ff(%opencl.image3d_ro_t addrspace(1)*, %opencl.sampler_t addrspace(2)*, <4 x float>, float)
declare spir_func <4 x float> @_Z11read_imagef14ocl_image3d_ro11ocl_samplerDv4_fS1_S1_(%opencl.image3d_ro_t addrspace(1)*, %opencl.sampler_t addrspace(2)*, <4 x float>, <4 x float>, <4 x float>)
declare spir_func <4 x float> @_Z11read_imagef19ocl_image2d_msaa_roDv2_ii(%opencl.image2d_msaa_ro_t addrspace(1)*, <2 x i32>, i32)
declare spir_func i32 @_Z21get_image_num_samples19ocl_image2d_msaa_ro(%opencl.image2d_msaa_ro_t addrspace(1)*)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
