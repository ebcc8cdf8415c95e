; ARGS: --passes sroa
; LLVM: 14

; CHECK-LABEL: define {{.*}}@copy(
; CHECK-NOT: alloca
; CHECK: load float, float addrspace(1)* %{{.*}}, align 1
define float @copy(i8 addrspace(1)* %p) {
  %a = alloca { i32, float }
  %b = bitcast { i32, float }* %a to i8*
  call void @llvm.memcpy.p0i8.p1i8.i64(i8* %b, i8 addrspace(1)* %p, i64 8, i1 false)
  %f = getelementptr { i32, float }, { i32, float }* %a, i32 0, i32 1
  %v = load float, float* %f
  ret float %v
}

declare void @llvm.memcpy.p0i8.p1i8.i64(i8*, i8 addrspace(1)*, i64, i1)
