; ARGS: -O0 --no-lints --llvm-version 14
; LLVM: 14
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64"

; A phi points at what its uses want, so the loop has no cast.
; CHECK-LABEL: define float @walk(i8 addrspace(1)* %start)
; CHECK: [[START:%[0-9]+]] = bitcast i8 addrspace(1)* %start to float addrspace(1)*
; CHECK-NOT: bitcast
; CHECK: %p = phi float addrspace(1)* [ [[START]], %entry ], [ %next, %loop ]
; CHECK-NOT: bitcast
; CHECK: %next = getelementptr inbounds float, float addrspace(1)* %p, i64 1
; CHECK-NOT: bitcast
; CHECK: ret float
define float @walk(ptr addrspace(1) %start) {
entry:
  br label %loop
loop:
  %p = phi ptr addrspace(1) [ %start, %entry ], [ %next, %loop ]
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %x = load float, ptr addrspace(1) %p
  %next = getelementptr inbounds nuw i8, ptr addrspace(1) %p, i64 4
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, 3
  br i1 %more, label %loop, label %done
done:
  ret float %x
}

; One cast serves both arms.
; CHECK-LABEL: @once(
; CHECK-NEXT: [[P:%[0-9]+]] = bitcast i8* %p to i32*
; CHECK-NOT: bitcast
; CHECK: store i32 1, i32* [[P]]
; CHECK-NOT: bitcast
; CHECK: store i32 2, i32* [[P]]
define void @once(ptr %p, i1 %c) {
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  ret void
b:
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @variable(
; CHECK-NEXT: %slot = alloca i16 addrspace(1)*
; CHECK: %q = load i16 addrspace(1)*, i16 addrspace(1)** %slot
; CHECK-NEXT: load i16, i16 addrspace(1)* %q
define i16 @variable(ptr addrspace(1) %p) {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %p, ptr %slot
  %q = load ptr addrspace(1), ptr %slot
  %x = load i16, ptr addrspace(1) %q
  ret i16 %x
}

; SPIR-V needs the same pointee on both sides of a change of space.
; CHECK-LABEL: @spaces(
; CHECK: %g = addrspacecast i32* %v to i32 addrspace(4)*
; CHECK-NEXT: %s = select i1 %c, i32 addrspace(4)* %g, i32 addrspace(4)* null
; CHECK-NEXT: icmp eq i32 addrspace(4)* null, %s
define i1 @spaces(i1 %c) {
  %v = alloca i32
  %g = addrspacecast ptr %v to ptr addrspace(4)
  %s = select i1 %c, ptr addrspace(4) %g, ptr addrspace(4) null
  %none = icmp eq ptr addrspace(4) null, %s
  ret i1 %none
}

; CHECK-LABEL: define i8* @returned(
; CHECK-NOT: %same
; CHECK: ret i8*
define ptr @returned(ptr %p) {
  %element = getelementptr i64, ptr %p, i64 1
  %same = bitcast ptr %element to ptr
  ret ptr %same
}

; The definition stands after its use.
; CHECK-LABEL: @backwards(
; CHECK: store i16 7, i16* %half
define void @backwards(ptr %p) {
  br label %define
use:
  %half = getelementptr i8, ptr %word, i64 2
  store i16 7, ptr %half
  ret void
define:
  %word = getelementptr i32, ptr %p, i64 1
  br label %use
}
