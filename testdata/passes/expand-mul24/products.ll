; ARGS: --passes expand-mul24

target triple = "spir64"

; CHECK-LABEL: @f(
; CHECK: [[P:%.*]] = mul i32 %a, %b
; CHECK-NEXT: [[Q:%.*]] = mul i32 %b, %b
; CHECK-NEXT: add i32 [[Q]], [[P]]
define i32 @f(i8 noundef %x, i8 noundef %y) {
  %a = sext i8 %x to i32
  %b = zext i8 %y to i32
  %product = call spir_func i32 @_Z5mul24ii(i32 %a, i32 %b)
  %sum = call spir_func i32 @_Z5mad24jjj(i32 %b, i32 %b, i32 %product)
  ret i32 %sum
}

declare spir_func i32 @_Z5mul24ii(i32, i32)
declare spir_func i32 @_Z5mad24jjj(i32, i32, i32)
