; Keywords and arguments in the headers of globals.
; ARGS: --passes none

declare dso_local hidden x86_fastcallcc void @valid(ptr captures(address, ret: none) initializes((0, 4), (8, 9)), i8 range(i8 -128, 255)) align 4 memory(read, argmem: none) section "s" gc "g"

declare void @f0() memory(argmem: read, write) ; error: syntax: `memory` cannot take

declare void @f1() memory(argmem) ; error: syntax: `memory` cannot take

declare void @f2(ptr captures(none, address)) ; error: syntax: `captures` cannot take

declare void @f3(float nofpclass(0)) ; error: syntax: `nofpclass` cannot take

declare void @f4(i8 range(i8 3, 3)) ; error: syntax: `range` cannot take

declare void @f5(i8 range(i8 0, 256)) ; error: syntax: `range` cannot take

declare void @f6(ptr initializes((4, 2))) ; error: syntax: `initializes` cannot take

declare ptr @f7(i64) allocsize(0, 0) ; error: syntax: `allocsize` cannot take

declare ptr @f8() allockind("alloc,free") ; error: syntax: `allockind` cannot take

declare void @f9() vscale_range(3) ; error: syntax: `vscale_range` cannot take

declare spir_fun void @f10() ; error: syntax: expected a type

declare hidden dso_local void @f11() ; error: syntax: expected a type

declare thread_local void @f12() ; error: syntax: expected a type

declare void @f13() gc "g" section "s" ; error: syntax: found `section`

@f14 = global i8 0, gc "g" ; error: syntax: expected a property

@f15 = global i8 0, code_model "odd" ; error: syntax: a code model

declare void @f16() ; error: syntax: a no-break space (U+00A0)

declare void @f17() section “s” ; error: syntax: (U+201C)

define void @unknown() {
  call void @llvm.invented() ; error: undefined-name: `@llvm.invented` is not defined
  ret void
}

@empty = global ptr getelementptr inrange(0, 0) (i8, ptr @valid, i32 1) ; error: syntax: must not be empty
