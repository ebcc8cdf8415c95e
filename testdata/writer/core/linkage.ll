; ARGS: --emit spv -O0
target triple = "spir64"

; CHECK: OpCapability Linkage
; CHECK-NOT: never_called
; CHECK: OpDecorate @elsewhere LinkageAttributes "elsewhere" Import
; CHECK: OpDecorate @visible LinkageAttributes "visible" Export
; CHECK-NOT: LinkageAttributes
declare spir_func i32 @elsewhere(i32) convergent
declare spir_func i32 @never_called(i32)

; The program's own function of a builtin's name is called like any other.
define internal spir_func i32 @_Z3absi(i32 %x) {
  ret i32 5
}

; CHECK-LABEL: @visible = OpFunction
; CHECK: OpFunctionCall i32 @_Z3absi
define spir_func i32 @visible(i32 %x) convergent {
  %y = call spir_func i32 @_Z3absi(i32 %x)
  %z = call spir_func i32 @elsewhere(i32 %y)
  ret i32 %z
}
