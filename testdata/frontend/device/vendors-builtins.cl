// ARGS: -cl-ext=+cl_amd_media_ops2,+cl_arm_integer_dot_product_int8,+cl_intel_bfloat16_conversions

// CHECK: call spir_func <2 x i32> @_Z7amd_bfeDv2_iDv2_jS0_(
// CHECK: call spir_func i32 @_Z7arm_dotDv4_cS_(
// CHECK: call spir_func <4 x i16> @_Z34intel_convert_bfloat164_as_ushort4Dv4_f(
int each(int2 fields, char4 bytes, float4 reals) {
    return amd_bfe(fields, (uint2)1, (uint2)2).x + arm_dot(bytes, bytes) +
           intel_convert_bfloat164_as_ushort4(reals).x;
}
