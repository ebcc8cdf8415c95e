; What is kept for the linker is a global.
; ARGS: --passes none

@llvm.compiler.used = appending global [1 x ptr] [ptr null] ; error: invalid-global: pointers to globals

@0 = private global i32 0
@llvm.used = appending global [1 x ptr] [ptr @0] ; error: invalid-global: with names
