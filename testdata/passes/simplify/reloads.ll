; ARGS: --passes simplify
target triple = "spir64"

; CHECK-LABEL: define {{.*}}@may_alias(
; CHECK: %v = load i32
; CHECK-NEXT: ret i32 %v
define i32 @may_alias(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@overlaps(
; CHECK: %v = load i32
; CHECK-NEXT: ret i32 %v
define i32 @overlaps(ptr %p) {
  store i32 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 3
  store i8 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@generic(
; CHECK: %v = load i32
; CHECK-NEXT: ret i32 %v
define i32 @generic(ptr addrspace(3) %p, ptr addrspace(4) %q) {
  store i32 1, ptr addrspace(3) %p
  store i32 2, ptr addrspace(4) %q
  %v = load i32, ptr addrspace(3) %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@through_char(
; CHECK: %v = load i32
; CHECK-NEXT: ret i32 %v
define i32 @through_char(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !0
  store i8 2, ptr %q, !tbaa !6
  %v = load i32, ptr %p, !tbaa !0
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@derived_from_restricted(
; CHECK: %v = load i32
; CHECK-NEXT: ret i32 %v
define i32 @derived_from_restricted(ptr noalias %p, ptr %q, i1 %c) {
  store i32 1, ptr %p
  %r = select i1 %c, ptr %p, ptr %q
  store i32 2, ptr %r
  %v = load i32, ptr %p
  ret i32 %v
}

; The barrier's attributes are not believed.
; CHECK-LABEL: define {{.*}}@barrier(
; CHECK: %v = load i32
; CHECK-NEXT: ret i32 %v
define i32 @barrier(ptr addrspace(1) noalias %p) {
  store i32 1, ptr addrspace(1) %p
  call void @_Z7barrierj(i32 1)
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@barrier_in_callee(
; CHECK: %v = load i32
; CHECK-NEXT: ret i32 %v
define i32 @barrier_in_callee(ptr addrspace(3) %p) {
  store i32 1, ptr addrspace(3) %p
  call void @sync()
  %v = load i32, ptr addrspace(3) %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@acquire(
; CHECK: %v = load i32
; CHECK-NEXT: ret i32 %v
define i32 @acquire(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  %f = load atomic i32, ptr %q acquire, align 4
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@fence(
; CHECK: %v = load i32
; CHECK-NEXT: ret i32 %v
define i32 @fence(ptr %p) {
  store i32 1, ptr %p
  fence seq_cst
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@atomic_builtin(
; CHECK: %v = load i32
; CHECK-NEXT: ret i32 %v
define i32 @atomic_builtin(ptr addrspace(1) noalias %p, ptr addrspace(1) %q) {
  store i32 1, ptr addrspace(1) %p
  %o = call i32 @_Z10atomic_incPU3AS1Vi(ptr addrspace(1) %q)
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@second_result(
; CHECK: %v = load i32
; CHECK-NEXT: ret i32 %v
define i32 @second_result() {
  %p = alloca i32
  store i32 1, ptr %p
  %s = call float @_Z5frexpfPi(float 1.0, ptr %p)
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@escaped_earlier(
; CHECK: %v = load i32
; CHECK-NEXT: ret i32 %v
define i32 @escaped_earlier(ptr %q) {
  %p = alloca i32
  store ptr %p, ptr %q
  store i32 1, ptr %p
  call void @unknown()
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@returned_by_callee(
; CHECK: %v = load i32
; CHECK-NEXT: ret i32 %v
define i32 @returned_by_callee() {
  %p = alloca i32
  store i32 1, ptr %p
  %r = call ptr @identity(ptr %p)
  store i32 2, ptr %r
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@in_a_vector(
; CHECK: %v = load i32
; CHECK-NEXT: ret i32 %v
define i32 @in_a_vector(<2 x i64> %i) {
  %p = alloca i32
  store i32 1, ptr %p
  %all = getelementptr i32, ptr %p, <2 x i64> %i
  call void @scatter(<2 x ptr> %all)
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@replaceable_callee(
; CHECK: %v = load i32
; CHECK-NEXT: ret i32 %v
define i32 @replaceable_callee(ptr %p) {
  store i32 1, ptr %p
  call void @weak()
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@recursive_callee(
; CHECK: %v = load i32
; CHECK-NEXT: ret i32 %v
define i32 @recursive_callee(ptr %p, i1 %c) {
  store i32 1, ptr %p
  call void @recursive(ptr %p, i1 %c)
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@later_in_loop(
; CHECK: %v = load i32
define void @later_in_loop(ptr %p, ptr %q, i32 %n) {
entry:
  store i32 1, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %p
  store i32 %v, ptr addrspace(1) null
  store i32 %i, ptr %q
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@narrower_range(
; CHECK: %v = load i32, ptr %p{{(, align 4)?$}}
define i32 @narrower_range(ptr %p) {
  %a = load i32, ptr %p, !range !{i32 0, i32 2}
  %v = load i32, ptr %p
  ret i32 %v
}

define void @sync() {
  call void @_Z7barrierj(i32 1)
  ret void
}

define ptr @identity(ptr %p) {
  ret ptr %p
}

define weak void @weak() {
  ret void
}

define void @recursive(ptr %p, i1 %c) {
  br i1 %c, label %again, label %done
again:
  call void @recursive(ptr %p, i1 false)
  store i32 2, ptr %p
  br label %done
done:
  ret void
}

declare void @_Z7barrierj(i32) nounwind willreturn memory(none)
declare i32 @_Z10atomic_incPU3AS1Vi(ptr addrspace(1))
declare float @_Z5frexpfPi(float, ptr)
declare void @unknown()
declare void @scatter(<2 x ptr>) memory(argmem: write)

!0 = !{!2, !2, i64 0}
!1 = !{!3, !3, i64 0}
!2 = !{!"int", !4, i64 0}
!3 = !{!"float", !4, i64 0}
!4 = !{!"omnipotent char", !5, i64 0}
!5 = !{!"Simple C/C++ TBAA"}
!6 = !{!4, !4, i64 0}
