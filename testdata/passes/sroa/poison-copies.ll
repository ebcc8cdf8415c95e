; ARGS: -O1
; A copy keeps the poison of each byte apart, whatever the types of the variables that it passes.
%struct.Pair = type { i32, i32 }
%struct.Long = type { i64 }
%struct.Point = type { float, float }

; CHECK-LABEL: @through_an_integer(
; CHECK-NEXT: ret i32 %id
define i32 @through_an_integer(float %f, i32 %id) {
  %t = alloca i64
  %a = alloca %struct.Pair
  %b = alloca %struct.Pair
  %q = fptosi float %f to i32
  store i32 %q, ptr %a
  %a.id = getelementptr i8, ptr %a, i64 4
  store i32 %id, ptr %a.id
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %a, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %t, i64 8, i1 false)
  %b.id = getelementptr i8, ptr %b, i64 4
  %v = load i32, ptr %b.id
  ret i32 %v
}

; CHECK-LABEL: @through_a_chain(
; CHECK-NEXT: ret i8 %x
define i8 @through_a_chain(i8 %x) {
  %long = alloca %struct.Long
  %pointer = alloca ptr
  %double = alloca double
  %a = alloca [8 x i8], align 8
  %b = alloca [8 x i8], align 8
  store i64 poison, ptr %a
  store i8 %x, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %double, ptr %a, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %long, ptr %double, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %pointer, ptr %long, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %pointer, i64 8, i1 false)
  %v = load i8, ptr %b
  ret i8 %v
}

; CHECK-LABEL: @both_ends_unseen(
; CHECK-NEXT: load <8 x i8>, ptr %from
; CHECK-NEXT: store <8 x i8>
define void @both_ends_unseen(ptr %to, ptr %from) {
  %t = alloca i64
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %t, i64 8, i1 false)
  ret void
}

; The calling convention passes such a struct as one integer.
; CHECK-LABEL: @also_read_whole(
; CHECK-NEXT: load <2 x i32>, ptr %from
; CHECK-NEXT: store <2 x i32>
define i64 @also_read_whole(ptr %to, ptr %from) {
  %t = alloca %struct.Point
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %from, i64 8, i1 false), !tbaa.struct !0
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %t, i64 8, i1 false), !tbaa.struct !0
  %v = load i64, ptr %t
  ret i64 %v
}

; CHECK-LABEL: @filled_beside_poison(
; CHECK-NOT: store i64
; CHECK: ret void
define void @filled_beside_poison(ptr %to, i64 %x) {
  %t = alloca %struct.Long
  %bad = shl nuw i64 %x, 63
  store i64 %bad, ptr %t
  call void @llvm.memset.p0.i64(ptr %t, i8 0, i64 4, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %t, i64 8, i1 false)
  ret void
}

; CHECK-LABEL: @part_of_a_misaligned_vector(
; CHECK-NEXT: ret i32 %x
define i32 @part_of_a_misaligned_vector(i32 %x) {
  %a = alloca [12 x i8]
  %b = alloca [8 x i8], align 8
  %lanes = insertelement <2 x i32> poison, i32 %x, i32 0
  %at = getelementptr i8, ptr %a, i64 2
  store <2 x i32> %lanes, ptr %at, align 1
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %at, i64 7, i1 false)
  %v = load i32, ptr %b, align 1
  ret i32 %v
}

; CHECK-LABEL: @padding_of_a_stored_struct(
; CHECK: i8 undef, i32 1
define i8 @padding_of_a_stored_struct(i32 %x) {
  %a = alloca { i8, i16 }
  %bad = shl nuw i32 %x, 31
  store i32 %bad, ptr %a, align 2
  store { i8, i16 } { i8 3, i16 4 }, ptr %a
  %whole = load i32, ptr %a, align 2
  %v = trunc i32 %whole to i8
  ret i8 %v
}

; Where no poison can be mixed in, the pieces stay wide.
; CHECK-LABEL: @assigned_struct(
; CHECK-NEXT: load float, ptr %from
; CHECK-NOT: x i8>
; CHECK: ret void
define void @assigned_struct(ptr %to, ptr %from) {
  %t = alloca %struct.Point
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %from, i64 8, i1 false), !tbaa.struct !0
  %x = load float, ptr %t
  %negated = fneg float %x
  store float %negated, ptr %t
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %t, i64 8, i1 false), !tbaa.struct !0
  ret void
}

; CHECK-LABEL: @written_whole(
; CHECK-NEXT: store i64 %x, ptr %to
define void @written_whole(ptr %to, i64 %x) {
  %t = alloca i64
  %a = alloca i64
  store i64 %x, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %a, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %t, i64 8, i1 false)
  ret void
}

; CHECK-LABEL: @read_whole(
; CHECK-NEXT: load i64, ptr %from
; CHECK-NEXT: ret i64
define i64 @read_whole(ptr %from) {
  %t = alloca i64
  %b = alloca i64
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %t, i64 8, i1 false)
  %v = load i64, ptr %b
  ret i64 %v
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

!0 = !{i64 0, i64 4, !1, i64 4, i64 4, !1}
!1 = !{!2, !2, i64 0}
!2 = !{!"float", !3, i64 0}
!3 = !{!"Simple C/C++ TBAA"}
