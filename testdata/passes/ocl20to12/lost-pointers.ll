; ARGS: -O0 --target-env opencl1.2
@target = addrspace(1) global i32 0
@holder = addrspace(2) constant ptr addrspace(1) @target ; error: ocl20-feature: program-scope global variable `target`

define spir_kernel void @parameter(ptr addrspace(4) %p) { ; error: ocl20-feature: generic pointer
  store i32 0, ptr addrspace(4) %p
  ret void
}

define spir_kernel void @initializer() {
  load ptr addrspace(1), ptr addrspace(2) @holder
  ret void
}

define spir_func i32 @length(ptr addrspace(4) %node) {
  %next = load ptr addrspace(4), ptr addrspace(4) %node ; error: ocl20-feature: generic pointer
  %rest = call spir_func i32 @length(ptr addrspace(4) %next)
  ret i32 %rest
}

define spir_func void @nothing(ptr addrspace(4) %p) {
  ret void
}

define spir_func void @read(ptr %box) {
  %p = load ptr addrspace(4), ptr %box
  store i32 0, ptr addrspace(4) %p
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %g, i64 %bits) {
  %node = alloca i64
  %punned = alloca i64
  %copied = alloca i64
  %lent = alloca i64
  %p = addrspacecast ptr addrspace(1) %g to ptr addrspace(4)
  %first = addrspacecast ptr %node to ptr addrspace(4)
  call spir_func i32 @length(ptr addrspace(4) %first)
  store ptr @nothing, ptr addrspace(1) %g ; error: ocl20-feature: function pointer
  store i64 %bits, ptr %punned
  call spir_func void @read(ptr %punned) ; error: ocl20-feature: generic pointer
  call void @llvm.memcpy.p0.p1.i64(ptr align 8 %copied, ptr addrspace(1) %g, i64 8, i1 false)
  call spir_func void @read(ptr %copied) ; error: ocl20-feature: generic pointer
  call spir_func void @elsewhere(ptr %lent)
  call spir_func void @read(ptr %lent) ; error: ocl20-feature: generic pointer
  insertelement <2 x ptr addrspace(4)> poison, ptr addrspace(4) %p, i32 0 ; error: ocl20-feature: generic pointer
  call spir_func i32 @_Z11atomic_loadPU3AS4VU7_Atomici() ; error: builtin-signature: Unexpected function signature
  ret void
}

define spir_kernel void @block(ptr %literal) {
  store ptr @__block_block_invoke, ptr %literal ; error: ocl20-feature: OCL 2.0 block used in 1.2
  ret void
}

define internal spir_func void @__block_block_invoke(ptr addrspace(4) %captures) {
  ret void
}

declare spir_func void @elsewhere(ptr)
declare spir_func i32 @_Z11atomic_loadPU3AS4VU7_Atomici()
declare void @llvm.memcpy.p0.p1.i64(ptr, ptr addrspace(1), i64, i1)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
