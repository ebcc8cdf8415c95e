; ARGS: --passes sroa
; CHECK-LABEL: define {{.*}}@branches(
; CHECK-NOT: alloca
; CHECK: [[V:%.*]] = phi i32 [ 1, %entry ], [ %x, %then ]
; CHECK-NEXT: ret i32 [[V]]
define i32 @branches(i1 %c, i32 %x) {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  br i1 %c, label %then, label %join
then:
  store i32 %x, ptr %a
  br label %join
join:
  %v = load i32, ptr %a
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@duplicate_edges(
; CHECK: phi i32 [ 1, %entry ], [ 1, %entry ], [ 2, %other ]
define i32 @duplicate_edges(i32 %x) {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  switch i32 %x, label %other [ i32 0, label %join i32 1, label %join ]
other:
  store i32 2, ptr %a
  br label %join
join:
  %v = load i32, ptr %a
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@irreducible(
; CHECK: [[V:%.*]] = phi i32 [ 1, %entry ], [ 2, %left ]
; CHECK: ret i32 [[V]]
define i32 @irreducible(i1 %c) {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  br i1 %c, label %left, label %right
left:
  store i32 2, ptr %a
  br label %right
right:
  %v = load i32, ptr %a
  br i1 %c, label %left, label %done
done:
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@copy(
; CHECK-NEXT: [[P:%.*]] = getelementptr inbounds i8, ptr %p, i64 4
; CHECK-NEXT: [[V:%.*]] = load float, ptr [[P]], align 4
; CHECK-NEXT: ret float [[V]]
define float @copy(ptr %p) {
  %a = alloca { i32, float }
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr align 8 %p, i64 8, i1 false)
  %f = getelementptr i8, ptr %a, i64 4
  %v = load float, ptr %f
  ret float %v
}

; CHECK-LABEL: define {{.*}}@fill(
; CHECK-NEXT: ret i16 257
define i16 @fill() {
  %a = alloca [8 x i16]
  call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 16, i1 false)
  %e = getelementptr i16, ptr %a, i64 5
  %v = load i16, ptr %e
  ret i16 %v
}

; CHECK-LABEL: define {{.*}}@overlapping_move(
; CHECK-NEXT: ret i32 %y
define i32 @overlapping_move(i32 %x, i32 %y) {
  %a = alloca [3 x i32]
  %b = getelementptr i32, ptr %a, i64 1
  %c = getelementptr i32, ptr %a, i64 2
  store i32 %x, ptr %a
  store i32 %y, ptr %b
  call void @llvm.memmove.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
  %v = load i32, ptr %c
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@lane(
; CHECK-NEXT: extractelement <4 x float> %v, i32 2
define float @lane(<4 x float> %v) {
  %a = alloca <4 x float>
  store <4 x float> %v, ptr %a
  %e = getelementptr float, ptr %a, i64 2
  %r = load float, ptr %e
  ret float %r
}

; CHECK-LABEL: define {{.*}}@through_a_pointer(
; CHECK-NEXT: ret i32 %x
define i32 @through_a_pointer(i32 %x) {
  %a = alloca i32
  %p = alloca ptr
  store ptr %a, ptr %p
  %q = load ptr, ptr %p
  store i32 %x, ptr %q
  %v = load i32, ptr %a
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@odd_types(
; CHECK-NEXT: ret i33 %x
define i33 @odd_types(i33 %x, <2 x ptr> %v, i1 %c) {
  %a = alloca { i1, i33, {}, <2 x ptr> }
  %f = getelementptr { i1, i33, {}, <2 x ptr> }, ptr %a, i32 0, i32 1
  %g = getelementptr { i1, i33, {}, <2 x ptr> }, ptr %a, i32 0, i32 3
  store i1 %c, ptr %a
  store i33 %x, ptr %f
  store <2 x ptr> %v, ptr %g
  store {} zeroinitializer, ptr %g
  %r = load i33, ptr %f
  ret i33 %r
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
