; ARGS: --emit spv -O0
target triple = "spir64"

define spir_func i32 @in_constant_memory(i32 addrspace(2)* %p) {
  %x = load atomic i32, i32 addrspace(2)* %p acquire, align 4 ; error: not-in-spirv: no atomics in constant memory
  ret i32 %x
}

define spir_func i32 @too_few(i8 addrspace(4)* %p) {
  %old = call spir_func i32 @__opencl_atomic_fetch_add_4(i8 addrspace(4)* %p) ; error: not-in-spirv: called with other types
  ret i32 %old
}

declare spir_func i32 @__opencl_atomic_fetch_add_4(i8 addrspace(4)*)
