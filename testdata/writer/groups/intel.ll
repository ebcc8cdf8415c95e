; ARGS: --emit spv -O0 --device intel-tgllp
; CHECK: OpExtension "SPV_INTEL_subgroups"
; CHECK-NOT: Import
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"
%opencl.image2d_ro_t = type opaque

; CHECK-LABEL: @shuffles = OpFunction
; CHECK: OpSubgroupShuffleDownINTEL <2 x f32> %current %next 1:i32
; BACK: @_Z28intel_sub_group_shuffle_downDv2_fS_j(<2 x float> %current, <2 x float> %next, i32 1)
define spir_func <2 x float> @shuffles(<2 x float> %current, <2 x float> %next) {
entry:
  %call = call spir_func <2 x float> @_Z28intel_sub_group_shuffle_downDv2_fS_j(<2 x float> %current, <2 x float> %next, i32 1)
  ret <2 x float> %call
}

; CHECK-LABEL: @blocks = OpFunction
; CHECK: [[BLOCK:%.+]] = OpSubgroupImageBlockReadINTEL <4 x i16> %image %at
; CHECK: OpSubgroupBlockWriteINTEL %p [[BLOCK]]
; BACK: @_Z30intel_sub_group_block_read_us414ocl_image2d_roDv2_i(
; BACK: @_Z31intel_sub_group_block_write_us4PU3AS1tDv4_t(
define spir_func void @blocks(%opencl.image2d_ro_t addrspace(1)* %image, <2 x i32> %at, i16 addrspace(1)* %p) {
entry:
  %call = call spir_func <4 x i16> @_Z30intel_sub_group_block_read_us414ocl_image2d_roDv2_i(%opencl.image2d_ro_t addrspace(1)* %image, <2 x i32> %at)
  call spir_func void @_Z31intel_sub_group_block_write_us4PU3AS1tDv4_t(i16 addrspace(1)* %p, <4 x i16> %call)
  ret void
}

; This device has no SPIR-V 1.5, in which a broadcast takes any id.
; CHECK-LABEL: @vector_broadcast = OpFunction
; CHECK: OpGroupNonUniformShuffle i32 3:i32 {{%.+}} %id
; CHECK: OpGroupNonUniformShuffle i32 3:i32 {{%.+}} %id
define spir_func <2 x i32> @vector_broadcast(<2 x i32> %x, i32 %id) {
entry:
  %call = call spir_func <2 x i32> @_Z31sub_group_non_uniform_broadcastDv2_ij(<2 x i32> %x, i32 %id)
  ret <2 x i32> %call
}

declare spir_func <2 x float> @_Z28intel_sub_group_shuffle_downDv2_fS_j(<2 x float>, <2 x float>, i32) convergent
declare spir_func void @_Z31intel_sub_group_block_write_us4PU3AS1tDv4_t(i16 addrspace(1)*, <4 x i16>) convergent
declare spir_func <4 x i16> @_Z30intel_sub_group_block_read_us414ocl_image2d_roDv2_i(%opencl.image2d_ro_t addrspace(1)*, <2 x i32>) convergent
declare spir_func <2 x i32> @_Z31sub_group_non_uniform_broadcastDv2_ij(<2 x i32>, i32) convergent

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
