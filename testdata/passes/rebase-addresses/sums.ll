; ARGS: --passes rebase-addresses

; CHECK-LABEL: @signed(
; CHECK: getelementptr i8, ptr %first, i64 6
define spir_kernel void @signed(ptr %p, i8 %any) {
  %z = and i8 %any, 3
  %row = shl nsw i8 %z, 2
  %wide = sext i8 %row to i64
  %first = getelementptr i16, ptr %p, i64 %wide
  store i16 1, ptr %first
  %next = add nsw i8 %z, 1
  %next.row = mul nsw i8 %next, 4
  %before = sub nsw i8 %next.row, 1
  %next.wide = sext i8 %before to i64
  %second = getelementptr i16, ptr %p, i64 %next.wide
  store i16 2, ptr %second
  ret void
}

; CHECK-LABEL: @unsigned(
; CHECK: getelementptr i8, ptr %first, i64 6
define spir_kernel void @unsigned(ptr %p, i8 %any) {
  %z = and i8 %any, 3
  %row = shl nuw i8 %z, 2
  %wide = zext i8 %row to i64
  %first = getelementptr i16, ptr %p, i64 %wide
  store i16 1, ptr %first
  %next = add nuw i8 %z, 1
  %next.row = mul nuw i8 %next, 4
  %before = sub nuw i8 %next.row, 1
  %next.wide = zext i8 %before to i64
  %second = getelementptr i16, ptr %p, i64 %next.wide
  store i16 2, ptr %second
  ret void
}

; CHECK-LABEL: @may_wrap(
; CHECK: store i16 2, ptr %second
define spir_kernel void @may_wrap(ptr %p, i8 %any) {
  %z = and i8 %any, 3
  %row = shl  i8 %z, 2
  %wide = sext i8 %row to i64
  %first = getelementptr i16, ptr %p, i64 %wide
  store i16 1, ptr %first
  %next = add  i8 %z, 1
  %next.row = mul  i8 %next, 4
  %before = sub  i8 %next.row, 1
  %next.wide = sext i8 %before to i64
  %second = getelementptr i16, ptr %p, i64 %next.wide
  store i16 2, ptr %second
  ret void
}

; CHECK-LABEL: @other_sign(
; CHECK: store i16 2, ptr %second
define spir_kernel void @other_sign(ptr %p, i8 %any) {
  %z = and i8 %any, 3
  %row = shl nsw i8 %z, 2
  %wide = zext i8 %row to i64
  %first = getelementptr i16, ptr %p, i64 %wide
  store i16 1, ptr %first
  %next = add nsw i8 %z, 1
  %next.row = mul nsw i8 %next, 4
  %before = sub nsw i8 %next.row, 1
  %next.wide = zext i8 %before to i64
  %second = getelementptr i16, ptr %p, i64 %next.wide
  store i16 2, ptr %second
  ret void
}
