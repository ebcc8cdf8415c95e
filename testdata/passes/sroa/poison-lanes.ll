; ARGS: -O1
; A byte that is poison in memory must not spoil the bytes beside it.
%union.U = type { i32 }
%struct.S = type { i64, [2 x %union.U] }

; CHECK-LABEL: @padding_in_an_integer(
; CHECK-NEXT: ret i8 3
define i8 @padding_in_an_integer() {
  %a = alloca i32
  store i32 0, ptr %a
  store <2 x i8> <i8 3, i8 poison>, ptr %a
  %v = load i8, ptr %a
  ret i8 %v
}

; CHECK-LABEL: @byte_beside_poison(
; CHECK-NEXT: ret i8 3
define i8 @byte_beside_poison() {
  %a = alloca i32
  store i32 poison, ptr %a
  store i8 3, ptr %a
  %v = load i8, ptr %a
  ret i8 %v
}

; CHECK-LABEL: @wider_lanes_written_later(
; CHECK-NEXT: ret i32 3
define i32 @wider_lanes_written_later() {
  %a = alloca <2 x i64>
  store <2 x i64> zeroinitializer, ptr %a
  store <4 x i32> <i32 1, i32 2, i32 3, i32 poison>, ptr %a
  store i64 7, ptr %a
  %p = getelementptr i32, ptr %a, i64 2
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @misaligned(
; CHECK-NEXT: ret i16 770
define i16 @misaligned() {
  %a = alloca i32
  store <4 x i8> <i8 1, i8 9, i8 9, i8 poison>, ptr %a
  %p = getelementptr i8, ptr %a, i64 1
  store i16 770, ptr %p, align 1
  %v = load i16, ptr %p, align 1
  ret i16 %v
}

; CHECK-LABEL: @copied_in(
; CHECK: load <4 x i8>, ptr %from
define i8 @copied_in(ptr %from, ptr %out, i1 %is_whole) {
entry:
  %a = alloca i32
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 4, i1 false)
  br i1 %is_whole, label %whole, label %done
whole:
  %all = load i32, ptr %a
  store i32 %all, ptr %out
  br label %done
done:
  %v = load i8, ptr %a
  ret i8 %v
}

; CHECK-LABEL: @copied_through(
; CHECK: load <8 x i8>, ptr %from
; CHECK-NOT: load i32
; CHECK: load <4 x i8>
; CHECK-NOT: load i32
; CHECK: ret void
define void @copied_through(ptr %to, ptr %from) {
  %a = alloca %struct.S
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %a, i64 16, i1 false)
  ret void
}

; CHECK-LABEL: @loaded_with_wider_lanes(
; CHECK: load i32, ptr %from
; CHECK: load <4 x i8>, ptr %from
define <4 x i8> @loaded_with_wider_lanes(ptr noalias %from, ptr noalias %out) {
  %all = load i32, ptr %from
  store i32 %all, ptr %out
  %lanes = load <4 x i8>, ptr %from
  ret <4 x i8> %lanes
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
