; ARGS: --emit spv -O0 --target-env opencl1.2
; NOT-RUN: the interpreter has no images
; CHECK: Version 1.0
; CHECK-NOT: Import
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"
%opencl.image3d_ro_t = type opaque
%opencl.image2d_array_ro_t = type opaque
%opencl.image1d_array_wo_t = type opaque
%opencl.image1d_buffer_ro_t = type opaque
%opencl.image2d_ro_t = type opaque

; CHECK-LABEL: @of_volume = OpFunction
; CHECK: [[SIZES:%.+]] = OpImageQuerySizeLod <3 x i32> %image 0:i32
; CHECK: OpVectorShuffle <4 x i32> [[SIZES]] null:<3 x i32> 0 1 2 3
; BACK: @_Z15get_image_depth14ocl_image3d_ro(
define spir_func <4 x i32> @of_volume(%opencl.image3d_ro_t addrspace(1)* %image) {
entry:
  %call = call spir_func <4 x i32> @_Z13get_image_dim14ocl_image3d_ro(%opencl.image3d_ro_t addrspace(1)* %image)
  ret <4 x i32> %call
}

; CHECK-LABEL: @of_array = OpFunction
; CHECK: [[SIZES:%.+]] = OpImageQuerySizeLod <3 x i32> %image 0:i32
; CHECK: OpVectorShuffle <2 x i32> [[SIZES]] [[SIZES]] 0 1
define spir_func <2 x i32> @of_array(%opencl.image2d_array_ro_t addrspace(1)* %image) {
entry:
  %call = call spir_func <2 x i32> @_Z13get_image_dim20ocl_image2d_array_ro(%opencl.image2d_array_ro_t addrspace(1)* %image)
  ret <2 x i32> %call
}

; CHECK-LABEL: @layers = OpFunction
; CHECK: [[SIZES:%.+]] = OpImageQuerySizeLod <2 x i32> %image 0:i32
; CHECK: [[LAYERS:%.+]] = OpCompositeExtract i32 [[SIZES]] 1
; CHECK: OpUConvert i64 [[LAYERS]]
; BACK: @_Z20get_image_array_size20ocl_image1d_array_wo(
define spir_func i64 @layers(%opencl.image1d_array_wo_t addrspace(1)* %image) {
entry:
  %call = call spir_func i64 @_Z20get_image_array_size20ocl_image1d_array_wo(%opencl.image1d_array_wo_t addrspace(1)* %image)
  ret i64 %call
}

; A buffer has no levels.
; CHECK-LABEL: @of_buffer = OpFunction
; CHECK: OpImageQuerySize i32 %image
define spir_func i32 @of_buffer(%opencl.image1d_buffer_ro_t addrspace(1)* %image) {
entry:
  %call = call spir_func i32 @_Z15get_image_width21ocl_image1d_buffer_ro(%opencl.image1d_buffer_ro_t addrspace(1)* %image)
  ret i32 %call
}

; OpenCL C counts from CLK_R and from CLK_SNORM_INT8.
; CHECK-LABEL: @format = OpFunction
; CHECK: [[ORDER:%.+]] = OpImageQueryOrder i32 %image
; CHECK: OpIAdd i32 [[ORDER]] 4272:i32
; CHECK: [[TYPE:%.+]] = OpImageQueryFormat i32 %image
; CHECK: OpIAdd i32 [[TYPE]] 4304:i32
define spir_func i32 @format(%opencl.image2d_ro_t addrspace(1)* %image) {
entry:
  %call = call spir_func i32 @_Z23get_image_channel_order14ocl_image2d_ro(%opencl.image2d_ro_t addrspace(1)* %image)
  %call1 = call spir_func i32 @_Z27get_image_channel_data_type14ocl_image2d_ro(%opencl.image2d_ro_t addrspace(1)* %image)
  %xor = xor i32 %call1, %call
  ret i32 %xor
}

; Before SPIR-V 1.4, only the image's format tells a texel's sign.
; CHECK-LABEL: @unsigned_texel = OpFunction
; CHECK: OpImageRead <4 x i32> %image %at
; CHECK-NOT: ZeroExtend
define spir_func <4 x i32> @unsigned_texel(%opencl.image2d_ro_t addrspace(1)* %image, <2 x i32> %at) {
entry:
  %call = call spir_func <4 x i32> @_Z12read_imageui14ocl_image2d_roDv2_i(%opencl.image2d_ro_t addrspace(1)* %image, <2 x i32> %at)
  ret <4 x i32> %call
}

declare spir_func <4 x i32> @_Z13get_image_dim14ocl_image3d_ro(%opencl.image3d_ro_t addrspace(1)*)
declare spir_func <2 x i32> @_Z13get_image_dim20ocl_image2d_array_ro(%opencl.image2d_array_ro_t addrspace(1)*)
declare spir_func i64 @_Z20get_image_array_size20ocl_image1d_array_wo(%opencl.image1d_array_wo_t addrspace(1)*)
declare spir_func i32 @_Z15get_image_width21ocl_image1d_buffer_ro(%opencl.image1d_buffer_ro_t addrspace(1)*)
declare spir_func i32 @_Z23get_image_channel_order14ocl_image2d_ro(%opencl.image2d_ro_t addrspace(1)*)
declare spir_func i32 @_Z27get_image_channel_data_type14ocl_image2d_ro(%opencl.image2d_ro_t addrspace(1)*)
declare spir_func <4 x i32> @_Z12read_imageui14ocl_image2d_roDv2_i(%opencl.image2d_ro_t addrspace(1)*, <2 x i32>)

!opencl.ocl.version = !{!0}
!0 = !{i32 1, i32 2}
