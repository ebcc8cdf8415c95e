; ARGS: --passes select-elements,sroa

; CHECK-LABEL: @read_and_write(
; CHECK-NOT: alloca
; CHECK: select
define i32 @read_and_write(i32 %a, i32 %b, i32 %any) {
  %i = urem i32 %any, 3
  %back = urem i32 %a, 3
  %j = sub i32 0, %back
  %v = alloca [3 x i32]
  %second = getelementptr i32, ptr %v, i32 1
  %third = getelementptr i32, ptr %v, i32 2
  store i32 %a, ptr %v
  store i32 %b, ptr %second
  store i32 9, ptr %third
  %to = getelementptr i32, ptr %v, i32 %i
  store i32 7, ptr %to
  %from = getelementptr i32, ptr %third, i32 %j
  %x = load i32, ptr %from
  ret i32 %x
}

; To write a word back would spread the poison of one of its bytes.
; CHECK-LABEL: @narrower_write(
; CHECK: alloca
define i8 @narrower_write(i32 %i) {
  %v = alloca [2 x i32]
  store i32 1, ptr %v
  store i8 poison, ptr %v
  %to = getelementptr i32, ptr %v, i32 %i
  store i32 7, ptr %to
  %from = getelementptr i8, ptr %v, i32 1
  %x = load i8, ptr %from
  ret i8 %x
}

; CHECK-LABEL: @too_many_selects(
; CHECK: alloca
define i32 @too_many_selects(i32 %i) {
  %v = alloca [16 x i32]
  store i32 1, ptr %v
  %from = getelementptr i32, ptr %v, i32 %i
  %x = load i32, ptr %from
  ret i32 %x
}
