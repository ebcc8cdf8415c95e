; ARGS: --emit spv -O0
; The opcode tells the signs, and a decoration stands only where it changes a result.
target triple = "spir64"

; CHECK-NOT: {{OpDecorate .* (SaturatedConversion|FPRoundingMode)}}
; CHECK: OpDecorate %narrower SaturatedConversion
; CHECK-NOT: {{OpDecorate .* (SaturatedConversion|FPRoundingMode)}}
; CHECK: OpDecorate %upwards SaturatedConversion
; CHECK-NEXT: OpDecorate %upwards FPRoundingMode RTP
; CHECK-NEXT: OpDecorate %inexact FPRoundingMode RTZ
; CHECK-NOT: {{OpDecorate .* (SaturatedConversion|FPRoundingMode)}}
; CHECK-LABEL: @integers = OpFunction
; CHECK: %signed = OpSConvert i32 %s
; CHECK-NEXT: %unsigned = OpUConvert i32 %s
; CHECK-NEXT: %fits = OpUConvert i32 %s
; CHECK-NEXT: %positive = OpSatConvertSToU i32 %s
; CHECK-NEXT: %lower_half = OpSatConvertUToS i16 %s
; CHECK-NEXT: %narrower = OpSConvert i8 %s
; CHECK-NEXT: OpReturnValue %s
define spir_func i16 @integers(i16 %s) {
  %signed = call spir_func i32 @_Z12convert_uints(i16 %s)
  %unsigned = call spir_func i32 @_Z11convert_intt(i16 %s)
  %fits = call spir_func i32 @_Z19convert_int_sat_rtpt(i16 %s)
  %positive = call spir_func i32 @_Z16convert_uint_sats(i16 %s)
  %lower_half = call spir_func i16 @_Z17convert_short_satt(i16 %s)
  %narrower = call spir_func i8 @_Z16convert_char_sats(i16 %s)
  %same = call spir_func i16 @_Z14convert_ushorts(i16 %s)
  ret i16 %same
}

; CHECK-LABEL: @floats = OpFunction
; CHECK: %upwards = OpConvertFToU i32 %f
; CHECK-NEXT: %usual = OpConvertFToS i32 %f
; CHECK-NEXT: %inexact = OpConvertUToF f32 %i
; CHECK-NEXT: %exact = OpConvertSToF f64 %i
; CHECK-NEXT: %wider = OpFConvert f64 %f
; CHECK-NEXT: OpReturnValue %f
define spir_func float @floats(float %f, i32 %i) {
  %upwards = call spir_func i32 @_Z20convert_uint_sat_rtpf(float %f)
  %usual = call spir_func i32 @_Z15convert_int_rtzf(float %f)
  %inexact = call spir_func float @_Z17convert_float_rtzj(i32 %i)
  %exact = call spir_func double @_Z18convert_double_rtzi(i32 %i)
  %wider = call spir_func double @_Z18convert_double_rtnf(float %f)
  %same = call spir_func float @_Z17convert_float_rtpf(float %f)
  ret float %same
}

declare spir_func i32 @_Z12convert_uints(i16)
declare spir_func i32 @_Z11convert_intt(i16)
declare spir_func i32 @_Z19convert_int_sat_rtpt(i16)
declare spir_func i32 @_Z16convert_uint_sats(i16)
declare spir_func i16 @_Z17convert_short_satt(i16)
declare spir_func i8 @_Z16convert_char_sats(i16)
declare spir_func i16 @_Z14convert_ushorts(i16)
declare spir_func i32 @_Z20convert_uint_sat_rtpf(float)
declare spir_func i32 @_Z15convert_int_rtzf(float)
declare spir_func float @_Z17convert_float_rtzj(i32)
declare spir_func double @_Z18convert_double_rtzi(i32)
declare spir_func double @_Z18convert_double_rtnf(float)
declare spir_func float @_Z17convert_float_rtpf(float)
