; ARGS: --passes simplify
target triple = "spir64"

declare i32 @_Z3minii(i32, i32)
declare i32 @_Z6rotateii(i32, i32)
declare float @_Z4fabsf(float)
declare float @_Z13convert_floati(i32)

; CHECK-LABEL: @constants(
; CHECK-NEXT: ret float 3.0
define float @constants() {
  %least = call i32 @_Z3minii(i32 -3, i32 4)
  %float = call float @_Z13convert_floati(i32 %least)
  %size = call float @_Z4fabsf(float %float)
  ret float %size
}

; CHECK-LABEL: @identities(
; CHECK-NEXT: ret i32 %x
define i32 @identities(i32 %x) {
  %least = call i32 @_Z3minii(i32 %x, i32 %x)
  %turned = call i32 @_Z6rotateii(i32 %least, i32 32)
  ret i32 %turned
}

; CHECK-LABEL: @flushes_denormals(
; CHECK-NEXT: call float @_Z4fabsf(
define float @flushes_denormals() "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %size = call float @_Z4fabsf(float 0xB6A0000000000000)
  ret float %size
}

; CHECK-LABEL: @strict(
; CHECK-NEXT: call float @_Z13convert_floati(
define float @strict() strictfp {
  %float = call float @_Z13convert_floati(i32 16777217) strictfp
  ret float %float
}

; The module's own definition is what runs.
define i32 @_Z3maxii(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  ret i32 %sum
}

; CHECK-LABEL: @defined_here(
; CHECK-NEXT: call i32 @_Z3maxii(i32 1, i32 2)
; CHECK-NEXT: call i32 @_Z3maxii(i32 %first, i32 %first)
define i32 @defined_here() {
  %first = call i32 @_Z3maxii(i32 1, i32 2)
  %second = call i32 @_Z3maxii(i32 %first, i32 %first)
  ret i32 %second
}
