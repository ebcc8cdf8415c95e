; Local memory that is written in ways that its reader does not show.
; CHECK: define spir_kernel void @k
target triple = "spir64"

@named = internal addrspace(3) global i32 undef
@cast = internal addrspace(3) global i32 undef
@sized_by_the_host = external addrspace(3) global [0 x i32]

define void @set() {
  store i32 1, ptr addrspace(3) @named
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  call void @set()
  %p = inttoptr i64 ptrtoint (ptr addrspace(3) @cast to i64) to ptr addrspace(3)
  store i32 1, ptr addrspace(3) %p
  %a = load i32, ptr addrspace(3) @named
  %b = load i32, ptr addrspace(3) @cast
  %c = load i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @sized_by_the_host, i64 9)
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
