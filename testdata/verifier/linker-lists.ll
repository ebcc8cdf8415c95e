; The linker's lists, and the operand of `dso_local_equivalent`.
; ARGS: --passes none

@g = addrspace(1) global [2 x i32] zeroinitializer
@h = global i32 0
@code = alias void (), ptr @h
@near = global ptr dso_local_equivalent @code
@llvm.used = appending global [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @g to ptr)]

@llvm.compiler.used = appending global [1 x ptr] [ptr getelementptr (i8, ptr @h, i32 1)] ; error: invalid-global: pointers to globals

@llvm.global_ctors = appending global [0 x { i32, ptr addrspace(1), ptr }] zeroinitializer ; error: invalid-global: { i32, ptr, ptr }

@holder = global ptr @llvm.used ; error: invalid-global: nothing may use

define void @reader(ptr %p) {
  load ptr, ptr @llvm.used ; error: invalid-global: nothing may use
  ret void
}

@data = global ptr dso_local_equivalent @h ; error: invalid-global: needs a function
