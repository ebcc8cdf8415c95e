; ARGS: --passes expand-builtins,simplify,sroa

target triple = "spir64"

; CHECK-LABEL: @constant_mask(
; CHECK-NEXT: shufflevector <4 x float> %v, {{.*}}, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
define <4 x float> @constant_mask(<4 x float> %v) {
  %x = call spir_func <4 x float> @_Z7shuffleDv4_fDv4_j(<4 x float> %v, <4 x i32> <i32 1, i32 4, i32 -1, i32 2>)
  ret <4 x float> %x
}

; CHECK-LABEL: @variable_mask(
; CHECK-NOT: call
; CHECK: ret
define <2 x float> @variable_mask(<4 x float> %a, <4 x float> %b, <2 x i32> noundef %mask) {
  %x = call spir_func <2 x float> @_Z8shuffle2Dv4_fS_Dv2_j(<4 x float> %a, <4 x float> %b, <2 x i32> %mask)
  ret <2 x float> %x
}

; CHECK-LABEL: @private_array(
; CHECK-NOT: alloca
; CHECK-NOT: call
; CHECK: ret
define <2 x i32> @private_array(<3 x i32> %v) {
  %array = alloca [6 x i32]
  call spir_func void @_Z7vstore3Dv3_imPi(<3 x i32> %v, i64 1, ptr %array)
  %x = call spir_func <2 x i32> @_Z6vload2mPKi(i64 2, ptr %array)
  ret <2 x i32> %x
}

; CHECK-LABEL: @other_memory(
; CHECK: call spir_func <2 x i32> @_Z6vload2mPKi(
define <2 x i32> @other_memory(ptr %p) {
  %x = call spir_func <2 x i32> @_Z6vload2mPKi(i64 1, ptr %p)
  ret <2 x i32> %x
}

declare spir_func <4 x float> @_Z7shuffleDv4_fDv4_j(<4 x float>, <4 x i32>)
declare spir_func <2 x float> @_Z8shuffle2Dv4_fS_Dv2_j(<4 x float>, <4 x float>, <2 x i32>)
declare spir_func void @_Z7vstore3Dv3_imPi(<3 x i32>, i64, ptr)
declare spir_func <2 x i32> @_Z6vload2mPKi(i64, ptr)
