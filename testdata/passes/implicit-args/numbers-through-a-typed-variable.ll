; ARGS: -O0 --abi intel
; CHECK: define spir_kernel void @k(
; CHECK: call void @sub(i32 addrspace(1)* %loaded, i32 %deviceEnqueueGetObjectId)
; CHECK: !{!"explicitArgNum", i32 1}
define void @sub(i32 addrspace(1)* %p) {
  call i32 @__builtin_IB_get_object_id(i32 0)
  ret void
}

define spir_kernel void @k(i32 %n, i32 addrspace(1)* %a) {
  %variable = alloca i32 addrspace(1)*
  %bytes = bitcast i32 addrspace(1)** %variable to i8*
  call void @llvm.lifetime.start.p0i8(i64 8, i8* %bytes)
  store i32 addrspace(1)* %a, i32 addrspace(1)** %variable
  %loaded = load i32 addrspace(1)*, i32 addrspace(1)** %variable
  call void @sub(i32 addrspace(1)* %loaded)
  ret void
}

declare i32 @__builtin_IB_get_object_id(i32)
declare void @llvm.lifetime.start.p0i8(i64, i8*)
