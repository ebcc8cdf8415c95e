; ARGS: --emit spv -O0 --no-lints
target triple = "spir64"

@private = global i32 1 ; error: not-in-spirv: outside global, constant or local memory
@itself = addrspace(1) global ptr addrspace(1) @itself ; error: not-in-spirv: lead back to their own variable
@filled = addrspace(3) global i32 1 ; error: not-in-spirv: initialisers of local memory

define spir_kernel void @k(i32 %n, ptr %f, ptr addrspace(2) %c) {
  %array = alloca i32, i32 %n ; error: not-in-spirv: arrays of variable length
  call void %f() ; error: not-in-spirv: function pointers
  call void asm sideeffect "nop", ""() ; error: not-in-spirv: inline assembly
  store i32 1, ptr addrspace(2) %c ; error: not-in-spirv: write to constant memory
  %g = addrspacecast ptr addrspace(2) %c to ptr addrspace(4) ; error: not-in-spirv: no cast from
  %wide = sitofp i32 %n to fp128 ; error: not-in-spirv: no type `fp128`
  call spir_func void @again()
  ret void
}

define spir_func void @again() {
  call spir_func void @again() ; error: not-in-spirv: recursion
  ret void
}

define spir_func void @variadic(...) { ; error: not-in-spirv: variadic functions
  ret void
}
