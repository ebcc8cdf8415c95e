; ARGS: --emit spv -O0
; NOT-RUN: the interpreter has no images
target triple = "spir64"

%opencl.sampler_t = type opaque
%opencl.image2d_ro_t = type opaque

; LLVM's optimiser makes this of two reads that differ only in their samplers.
; CHECK-LABEL: @chosen = OpFunction
; CHECK: [[TO_EDGE:%.+]] = OpCopyObject sampler {{.*}}ClampToEdge
; CHECK: OpIEqual bool %bits 20:i32
; CHECK: [[CLAMP:%.+]] = OpCopyObject sampler
; CHECK: %sampler = OpPhi sampler [[CLAMP]] {{%.+}} [[TO_EDGE]]
; BACK: @__translate_sampler_initializer(i32 18)
; BACK: @__translate_sampler_initializer(i32 20)
define spir_func <4 x float> @chosen(%opencl.image2d_ro_t addrspace(1)* %image, <2 x i32> %at, i1 %to_edge) {
  %bits = select i1 %to_edge, i32 18, i32 20
  %sampler = call spir_func %opencl.sampler_t addrspace(2)* @__translate_sampler_initializer(i32 %bits)
  %texel = call spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(%opencl.image2d_ro_t addrspace(1)* %image, %opencl.sampler_t addrspace(2)* %sampler, <2 x i32> %at)
  ret <4 x float> %texel
}

declare spir_func %opencl.sampler_t addrspace(2)* @__translate_sampler_initializer(i32)
declare spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(%opencl.image2d_ro_t addrspace(1)*, %opencl.sampler_t addrspace(2)*, <2 x i32>)
