; ARGS: --emit spv -O0
; NOT-RUN: the interpreter knows only OpenCL C's names
target triple = "spir64"

; CHECK: OpDecorate %converted SaturatedConversion
; CHECK-NEXT: OpDecorate %converted FPRoundingMode RTE
; CHECK: OpLoad <3 x i64> @WorkgroupId
; CHECK: %least = OpExtInst i32 u_min %i %i
; CHECK-NEXT: %v = OpExtInst <2 x f32> vloadn %id %p 2
; CHECK-NEXT: OpExtInst void vstore_halfn_r %v %id %h 2
; CHECK-NEXT: %nan = OpIsNan <2 x bool> %v
; CHECK-NEXT: %any = OpAny bool %nan
; CHECK-NEXT: %converted = OpConvertFToU <2 x i8> %v
; CHECK-NEXT: [[TRUE:%.+]] = OpINotEqual <2 x bool> %converted
; CHECK-NEXT: %all = OpAll bool [[TRUE]]
; CHECK-NEXT: %global = OpGenericCastToPtrExplicit ptr<CrossWorkgroup, i8> %g CrossWorkgroup
; CHECK-NEXT: %dot = OpUDot i32 %i %i PackedVectorFormat4x8Bit
define spir_func void @f(i32 %i, float addrspace(1)* %p, half addrspace(1)* %h, i8 addrspace(4)* %g) {
  %id = call spir_func i64 @_Z26__spirv_BuiltInWorkgroupIdi(i32 0)
  %least = call spir_func i32 @_Z17__spirv_ocl_u_minjj(i32 %i, i32 %i)
  %v = call spir_func <2 x float> @_Z26__spirv_ocl_vloadn_Rfloat2mPU3AS1Kfi(i64 %id, float addrspace(1)* %p, i32 2)
  call spir_func void @_Z26__spirv_ocl_vstore_halfn_rDv2_fmPU3AS1Dhi(<2 x float> %v, i64 %id, half addrspace(1)* %h, i32 2)
  %nan = call spir_func <2 x i1> @_Z13__spirv_IsNanDv2_f(<2 x float> %v)
  %any = call spir_func i1 @_Z11__spirv_AnyDv2_b(<2 x i1> %nan)
  %converted = call spir_func <2 x i8> @_Z35__spirv_ConvertFToU_Ruchar2_sat_rteDv2_f(<2 x float> %v)
  %all = call spir_func i1 @_Z11__spirv_AllDv2_c(<2 x i8> %converted)
  %global = call spir_func i8 addrspace(1)* @_Z41__spirv_GenericCastToPtrExplicit_ToGlobalPU3AS4ci(i8 addrspace(4)* %g, i32 5)
  %dot = call spir_func i32 @_Z15__spirv_UDotKHRjji(i32 %i, i32 %i, i32 0)
  ret void
}

declare spir_func i64 @_Z26__spirv_BuiltInWorkgroupIdi(i32)
declare spir_func i32 @_Z17__spirv_ocl_u_minjj(i32, i32)
declare spir_func <2 x float> @_Z26__spirv_ocl_vloadn_Rfloat2mPU3AS1Kfi(i64, float addrspace(1)*, i32)
declare spir_func void @_Z26__spirv_ocl_vstore_halfn_rDv2_fmPU3AS1Dhi(<2 x float>, i64, half addrspace(1)*, i32)
declare spir_func <2 x i1> @_Z13__spirv_IsNanDv2_f(<2 x float>)
declare spir_func i1 @_Z11__spirv_AnyDv2_b(<2 x i1>)
declare spir_func <2 x i8> @_Z35__spirv_ConvertFToU_Ruchar2_sat_rteDv2_f(<2 x float>)
declare spir_func i1 @_Z11__spirv_AllDv2_c(<2 x i8>)
declare spir_func i8 addrspace(1)* @_Z41__spirv_GenericCastToPtrExplicit_ToGlobalPU3AS4ci(i8 addrspace(4)*, i32)
declare spir_func i32 @_Z15__spirv_UDotKHRjji(i32, i32, i32)
