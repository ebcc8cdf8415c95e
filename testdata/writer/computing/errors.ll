; ARGS: --emit spv -O0
target triple = "spir64"

define spir_func void @f(i32 %i, float %x, i8* %text) {
  %a = call spir_func i32 @_Z16__spirv_ocl_fabsi(i32 %i) ; error: not-in-spirv: `__spirv_ocl_fabs` is a builtin, but is called with other types
  %b = call spir_func float @_Z17__spirv_ocl_s_minff(float %x, float %x) ; error: not-in-spirv: `__spirv_ocl_s_min` is a builtin
  %c = call spir_func i32 @_Z19__spirv_ConvertFToSi(i32 %i) ; error: not-in-spirv: `__spirv_ConvertFToS` is a builtin
  %d = call spir_func i64 @get_global_id() ; error: not-in-spirv: `get_global_id` is a builtin
  %e = call spir_func i32 (i8*, ...) @printf(i8* %text) ; error: not-in-spirv: format is outside constant memory
  call void @llvm.amdgcn.s.sleep(i32 1) ; error: not-in-spirv: no instruction for `llvm.amdgcn.s.sleep`
  ret void
}

declare spir_func i32 @printf(i8*, ...)
declare spir_func i32 @_Z16__spirv_ocl_fabsi(i32)
declare spir_func float @_Z17__spirv_ocl_s_minff(float, float)
declare spir_func i32 @_Z19__spirv_ConvertFToSi(i32)
declare spir_func i64 @get_global_id()
declare void @llvm.amdgcn.s.sleep(i32)
