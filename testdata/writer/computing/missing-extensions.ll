; ARGS: --emit spv -O0 --device %S/other-extensions.toml
target triple = "spir64"

define spir_func void @f(i32 %x) {
  %a = call spir_func i32 @_Z18__spirv_BitReversei(i32 %x) ; error: not-in-spirv: lacks `cl_khr_extended_bit_ops`
  %b = call spir_func i32 @_Z12__spirv_SDotiii(i32 %x, i32 %x, i32 0) ; error: not-in-spirv: lacks `cl_khr_integer_dot_product`
  %c = call spir_func i64 @_Z27__spirv_ReadClockKHR_Rulongi(i32 1) ; error: not-in-spirv: lacks `cl_khr_kernel_clock`
  ret void
}

declare spir_func i32 @_Z18__spirv_BitReversei(i32)
declare spir_func i32 @_Z12__spirv_SDotiii(i32, i32, i32)
declare spir_func i64 @_Z27__spirv_ReadClockKHR_Rulongi(i32)
