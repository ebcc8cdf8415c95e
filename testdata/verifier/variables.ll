; Variables, aliases and ifuncs.
; ARGS: --passes none

%opaque = type opaque

@defined = global i32 0
@declared = external global %opaque
@tentative = common global [2 x i32] zeroinitializer
@first = alias i8, getelementptr (i8, ptr @defined, i32 1)
@second = weak alias i8, ptr @first
@chosen = ifunc void (), ptr @resolver
@llvm.compiler.used = appending global [1 x ptr] [ptr @defined]

define ptr @resolver() {
  ret ptr null
}

@unsized = global %opaque undef ; error: invalid-global: has no size

@scalable = external global <vscale x 2 x i8> ; error: invalid-global: cannot have type

@not_zero = common global i32 1 ; error: invalid-global: `common`

@common_constant = common constant i32 0 ; error: invalid-global: `common`

@appended = appending global i32 0 ; error: invalid-global: only an array

@private_hidden = private hidden global i32 0 ; error: invalid-global: `hidden`

@llvm.used = global [1 x ptr] [ptr @defined] ; error: invalid-global: `appending` array of pointers

@llvm.global_ctors = appending global [1 x i32] [i32 1] ; error: invalid-global: `{ i32, ptr, ptr }`

@of_declaration = alias i8, ptr @declared ; error: invalid-global: must point at a definition

@of_null = alias i8, ptr null ; error: invalid-global: must point at a global

@of_itself = alias i8, ptr @of_itself ; error: invalid-global: points at itself

@of_weak = alias i8, ptr @second ; error: invalid-global: may replace

@common_alias = common alias i8, ptr @defined ; error: invalid-global: `common` linkage

@unresolved = ifunc void (), ptr @defined ; error: invalid-global: a resolver

@of_missing_block = global ptr blockaddress(@resolver, %nowhere) ; error: invalid-global: `@resolver` lacks

define ptr @of_entry_block() {
  ret ptr blockaddress(@of_entry_block, %0) ; error: invalid-global: the entry block has no address
}

@scalable_member = external global [2 x <vscale x 1 x i32>] ; error: invalid-global: cannot have type

@near_import = external dso_local dllimport global i32 ; error: invalid-global: exclude each other

@flagged = global i32 trunc nuw (i64 ptrtoint (ptr @flagged to i64) to i32) ; error: invalid-flag: a constant `trunc`

@far_label = global ptr addrspace(1) blockaddress(@labelled, %next) ; error: type-mismatch: not in the address space
define void @labelled() {
  br label %next
next:
  ret void
}
