; ARGS: --emit spv -O0
target triple = "spir64"

; CHECK-LABEL: @copy = OpFunction
; CHECK: OpCopyMemorySized %to %from 8:i64 Aligned 2
; CHECK-NEXT: [[LENGTH:%.+]] = OpUConvert i64 %n
; CHECK-NEXT: OpCopyMemorySized %to %from [[LENGTH]] Aligned 1
; CHECK-NEXT: OpReturn
define spir_func void @copy(i8 addrspace(1)* %to, i8 addrspace(3)* %from, i32 %n) {
  call void @llvm.memcpy.p1i8.p3i8.i32(i8 addrspace(1)* align 4 %to, i8 addrspace(3)* align 2 %from, i32 8, i1 false)
  call void @llvm.memcpy.p1i8.p3i8.i32(i8 addrspace(1)* align 4 %to, i8 addrspace(3)* %from, i32 %n, i1 false)
  call void @llvm.memcpy.p1i8.p3i8.i32(i8 addrspace(1)* %to, i8 addrspace(3)* %from, i32 0, i1 false)
  ret void
}

; CHECK-LABEL: @fill = OpFunction
; CHECK: [[ZEROS:%.+]] = OpBitcast ptr<UniformConstant, i8>
; CHECK-NEXT: OpCopyMemorySized %to [[ZEROS]] 40:i64 Aligned 4
; CHECK: OpCopyMemorySized %to {{%.+}} 13:i64 Aligned 1
; BACK: call void @llvm.memset.p1i8.i64(i8 addrspace(1)* align 4 %to, i8 0, i64 40, i1 false)
define spir_func void @fill(i8 addrspace(1)* %to) {
  call void @llvm.memset.p1i8.i64(i8 addrspace(1)* align 4 %to, i8 0, i64 40, i1 false)
  call void @llvm.memset.p1i8.i64(i8 addrspace(1)* %to, i8 -7, i64 13, i1 false)
  ret void
}

declare void @llvm.memcpy.p1i8.p3i8.i32(i8 addrspace(1)*, i8 addrspace(3)*, i32, i1)
declare void @llvm.memset.p1i8.i64(i8 addrspace(1)*, i8, i64, i1)
