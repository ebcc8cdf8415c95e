; Where anything is called through a pointer, it may be a block, which then keeps its signature.
; ARGS: -O0 --abi intel
; NOT-RUN @run: it calls through a pointer, and no seeded argument points to a function
target triple = "spir64"

@literal = addrspace(1) constant { i32, i32, ptr } { i32 16, i32 8, ptr @__k_block_invoke }

declare spir_func i64 @_Z12get_local_idj(i32)

; CHECK: define internal spir_func i64 @__k_block_invoke()
; CHECK-NEXT: call i16 @llvm.genx.GenISA.getLocalID.X.i16()
define internal spir_func i64 @__k_block_invoke() {
  %id = call spir_func i64 @_Z12get_local_idj(i32 0)
  ret i64 %id
}

define spir_func i64 @run(ptr %body) {
  %id = call spir_func i64 %body()
  ret i64 %id
}
