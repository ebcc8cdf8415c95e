; ARGS: --passes sroa
target triple = "spir64"

@table = private addrspace(2) constant [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 4

declare void @llvm.memcpy.p0i8.p2i8.i64(i8*, i8 addrspace(2)*, i64, i1)

; CHECK-LABEL: define {{.*}}@only_read(
; CHECK-NOT: alloca
; CHECK: load i32, i32 addrspace(2)* %e, align 4
define i32 @only_read(i64 %i) {
  %a = alloca [4 x i32], align 16
  %bytes = bitcast [4 x i32]* %a to i8*
  call void @llvm.memcpy.p0i8.p2i8.i64(i8* %bytes, i8 addrspace(2)* bitcast ([4 x i32] addrspace(2)* @table to i8 addrspace(2)*), i64 16, i1 false)
  %e = getelementptr [4 x i32], [4 x i32]* %a, i64 0, i64 %i
  %v = load i32, i32* %e, align 16
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@written(
; CHECK: alloca
; CHECK: load i32, i32* %e
define i32 @written(i64 %i, i64 %j) {
  %a = alloca [4 x i32], align 4
  %bytes = bitcast [4 x i32]* %a to i8*
  call void @llvm.memcpy.p0i8.p2i8.i64(i8* %bytes, i8 addrspace(2)* bitcast ([4 x i32] addrspace(2)* @table to i8 addrspace(2)*), i64 16, i1 false)
  %d = getelementptr [4 x i32], [4 x i32]* %a, i64 0, i64 %j
  store i32 0, i32* %d
  %e = getelementptr [4 x i32], [4 x i32]* %a, i64 0, i64 %i
  %v = load i32, i32* %e
  ret i32 %v
}
