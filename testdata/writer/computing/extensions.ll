; ARGS: --emit spv -O0
; NOT-RUN @clocks: the interpreter has no clock
target triple = "spir64"

; CHECK: Version 1.0
; CHECK: OpExtension "SPV_KHR_bit_instructions"
; CHECK: OpExtension "SPV_KHR_integer_dot_product"
; CHECK: OpExtension "SPV_KHR_shader_clock"
; CHECK-LABEL: @field = OpFunction
; CHECK: OpBitFieldSExtract <2 x i8> %x %offset 3:i32
define spir_func <2 x i8> @field(<2 x i8> %x, i32 %offset) {
  %r = call spir_func <2 x i8> @_Z23bitfield_extract_signedDv2_hjj(<2 x i8> %x, i32 %offset, i32 3)
  ret <2 x i8> %r
}

; The signed factor comes first.
; CHECK-LABEL: @mixed = OpFunction
; CHECK: OpSUDotAccSat i32 %signed %unsigned %sum PackedVectorFormat4x8Bit
define spir_func i32 @mixed(i32 %unsigned, i32 %signed, i32 %sum) {
  %r = call spir_func i32 @_Z28dot_acc_sat_4x8packed_us_intjji(i32 %unsigned, i32 %signed, i32 %sum)
  ret i32 %r
}

; CHECK-LABEL: @clocks = OpFunction
; CHECK: OpReadClockKHR i64 1:i32
; CHECK: OpReadClockKHR <2 x i32> 3:i32
; BACK: @_Z17clock_read_devicev()
; BACK: @_Z25clock_read_hilo_sub_groupv()
define spir_func i64 @clocks() {
  %whole = call spir_func i64 @_Z17clock_read_devicev()
  %halves = call spir_func <2 x i32> @_Z25clock_read_hilo_sub_groupv()
  ret i64 %whole
}

declare spir_func <2 x i8> @_Z23bitfield_extract_signedDv2_hjj(<2 x i8>, i32, i32)
declare spir_func i32 @_Z28dot_acc_sat_4x8packed_us_intjji(i32, i32, i32)
declare spir_func i64 @_Z17clock_read_devicev()
declare spir_func <2 x i32> @_Z25clock_read_hilo_sub_groupv()
