; Without a triple, as a driver for SPIR gets no vectors of pointers.
; ARGS: -O0 --no-lints --llvm-version 14
; LLVM: 14

; CHECK-LABEL: @in_aggregates(
; CHECK: insertvalue { i8*, i32 } poison, i8*
; CHECK: insertelement <2 x i8*> poison, i8*
define i32 @in_aggregates() {
  %v = alloca i32
  store i32 5, ptr %v
  %pair = insertvalue { ptr, i32 } poison, ptr %v, 0
  %lanes = insertelement <2 x ptr> poison, ptr %v, i32 0
  %a = extractvalue { ptr, i32 } %pair, 0
  %b = extractelement <2 x ptr> %lanes, i32 0
  %x = load i32, ptr %a
  %y = atomicrmw add ptr %b, i32 %x monotonic
  ret i32 %y
}
