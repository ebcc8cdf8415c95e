; What no LLVM reads.
; ARGS: --passes none

@g = global i32 0

@"a\00b" = global i32 0 ; error: syntax: a name with a NUL byte

define void @nul() {
  %"a\00" = add i32 1, 2 ; error: syntax: a name with a NUL byte
  ret void
}

declare void @nothing(ptr dereferenceable(0)) ; error: syntax: at least one byte

declare void @wide(i128 range(i128 -1, 340282366920938463463374607431768211455)) ; error: syntax: cannot take the arguments

@initialized = externally_initialized alias i32, ptr @g ; error: syntax: expected `global` or `constant`

@attached = alias i32, ptr @g, !kind !{} ; error: syntax: expected a property

@ranged = global i32 add (i32 1, inrange i32 1) ; error: syntax: expected a type

@signed = global ptr ptrauth (ptr @g, i64 0) ; error: type-mismatch: `ptrauth` takes

define void @suffix() {
  call void @llvm.trap.now() ; error: undefined-name: is not defined
  ret void
}

define void @address() {
  #dbg_addr(ptr null, !{}, !DIExpression(), !{}) ; error: syntax: expected a debug record
  ret void
}

define void @string() {
  #dbg_value(ptr null, !"x", !DIExpression(), !{}) ; error: syntax: expected `{`
  ret void
}

define void @clause() personality ptr null {
  invoke void @clause() to label %done unwind label %pad
pad:
  landingpad i32 filter ptr null ; error: type-mismatch: `filter` takes an array
  ret void
done:
  ret void
}
