; Without a data layout, LLVM takes the space of functions from this triple.
; ARGS: --passes none
; CHECK: @llvm.global_ctors = {{.*}} ptr addrspace(4) @start
target triple = "spirv64-amd-amdhsa"

@llvm.global_ctors = appending global [1 x { i32, ptr addrspace(4), ptr addrspace(4) }] [{ i32, ptr addrspace(4), ptr addrspace(4) } { i32 1, ptr addrspace(4) @start, ptr addrspace(4) null }]

define void @start() addrspace(4) {
  ret void
}
