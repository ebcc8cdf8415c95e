; ARGS: --passes legalize
; CHECK-NOT: {{@llvm.(memmove|ptrmask)}}
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

; CHECK-LABEL: @fills(
; CHECK: store i32
; CHECK: store i8
; CHECK: call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 2, i1 false)
define spir_func void @fills(ptr %p, i8 %byte, i32 %n) {
  %length = mul i32 %n, 3
  call void @llvm.memset.p0.i32(ptr align 4 %p, i8 %byte, i32 %length, i1 false)
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 2, i1 false)
  ret void
}

; CHECK-LABEL: @moves(
; CHECK-NOT: @llvm.memmove
define spir_func void @moves(ptr %p, i64 %to, i64 %from, i64 %n) {
  %a = getelementptr i8, ptr %p, i64 %to
  %b = getelementptr i8, ptr %p, i64 %from
  call void @llvm.memmove.p0.p0.i64(ptr %a, ptr %b, i64 %n, i1 false)
  ret void
}

; CHECK-LABEL: @short_move(
; CHECK: alloca [12 x i8]
; CHECK: @llvm.memcpy
; CHECK: @llvm.memcpy
define spir_func void @short_move(ptr %p, i64 %to) {
  %a = getelementptr i8, ptr %p, i64 %to
  call void @llvm.memmove.p0.p0.i64(ptr %a, ptr %p, i64 12, i1 false)
  ret void
}

; CHECK-LABEL: @between_spaces(
; CHECK-NEXT: call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) align 4 %a,
define spir_func void @between_spaces(ptr addrspace(1) %a, ptr addrspace(3) %b, i64 %n) {
  call void @llvm.memmove.p1.p3.i64(ptr addrspace(1) align 4 %a, ptr addrspace(3) %b, i64 %n, i1 false)
  ret void
}

; CHECK-LABEL: @aligned_down(
; CHECK-NOT: {{@llvm.(memmove|ptrmask)}}
define spir_func i8 @aligned_down(ptr align 16 %p) {
  %inside = getelementptr i8, ptr %p, i64 21
  %start = call ptr @llvm.ptrmask.p0.i64(ptr %inside, i64 -8)
  %r = load i8, ptr %start
  ret i8 %r
}

declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p1.p3.i64(ptr addrspace(1), ptr addrspace(3), i64, i1)
declare ptr @llvm.ptrmask.p0.i64(ptr, i64)
