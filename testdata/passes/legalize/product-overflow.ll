; A device may have no 64-bit integers.
; ARGS: --passes legalize
target triple = "spir"

; CHECK-LABEL: @signed(
; CHECK-NOT: i64
; CHECK: @_Z6mul_hiii(
; CHECK-NOT: i64
; CHECK: ret i1
define spir_func i1 @signed(i32 %a, i32 %b) {
  %pair = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %a, i32 %b)
  %overflows = extractvalue { i32, i1 } %pair, 1
  ret i1 %overflows
}

; CHECK-LABEL: @unsigned(
; CHECK-NOT: i64
; CHECK: @_Z6mul_hijj(
; CHECK-NOT: i64
; CHECK: ret i1
define spir_func i1 @unsigned(i32 %a, i32 %b) {
  %pair = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %a, i32 %b)
  %overflows = extractvalue { i32, i1 } %pair, 1
  ret i1 %overflows
}

declare { i32, i1 } @llvm.smul.with.overflow.i32(i32, i32)
declare { i32, i1 } @llvm.umul.with.overflow.i32(i32, i32)
