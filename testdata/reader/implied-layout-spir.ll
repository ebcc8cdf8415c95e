; Without a data layout, `spir` has pointers of 4 bytes, so both stores are to the second field.
; ARGS: -O2

target triple = "spir-unknown-unknown"

; CHECK: ret i32 2
define spir_func i32 @second_field(ptr addrspace(1) %p) {
  %field = getelementptr { ptr addrspace(1), i32 }, ptr addrspace(1) %p, i32 0, i32 1
  store i32 1, ptr addrspace(1) %field
  %bytes = getelementptr i8, ptr addrspace(1) %p, i32 4
  store i32 2, ptr addrspace(1) %bytes
  %v = load i32, ptr addrspace(1) %field
  ret i32 %v
}
