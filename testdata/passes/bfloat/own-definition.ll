; ARGS: --passes igc-bfloat-funcs-resolution
; UNCHANGED
define i16 @f(i16 %a, ptr %pointer) {
  %r = call i16 @_Z18__builtin_bf16_addtt(i16 %a, i16 %a)
  %s = call i16 %pointer(i16 %r)
  ret i16 %s
}

define i16 @_Z18__builtin_bf16_addtt(i16 %a, i16 %b) {
  ret i16 %a
}
