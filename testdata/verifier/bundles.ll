; The operands of bundles.
; ARGS: --passes none

declare void @llvm.assume(i1)

define void @valid(ptr %p, i64 %n) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8, i64 %n), "nonnull"(ptr %p), "cold"(), "ignore"(i8 1) ]
  call void @llvm.assume(i1 true) [ "dereferenceable"(ptr %p, i64 %n), "separate_storage"(ptr %p, ptr %p) ]
  call void %p() [ "other"(i8 1, ptr %p), "kcfi"(i32 1) ]
  call void %p() [ "ptrauth"(i32 1, i64 %n), "cfguardtarget"(ptr %p) ]
  ret void
}

define void @unknown(ptr %p) {
  call void @llvm.assume(i1 true) [ "odd"(ptr %p) ] ; error: invalid-call: must name an attribute
  ret void
}

define void @align(ptr %p) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p) ] ; error: invalid-call: one or two integers
  ret void
}

define void @bytes(ptr %p) {
  call void @llvm.assume(i1 true) [ "dereferenceable"(ptr %p) ] ; error: invalid-call: a pointer and an integer
  ret void
}

define void @apart(ptr %p) {
  call void @llvm.assume(i1 true) [ "separate_storage"(ptr %p, i8 1) ] ; error: invalid-call: two pointers
  ret void
}

define void @nonnull(ptr %p) {
  call void @llvm.assume(i1 true) [ "nonnull"() ] ; error: invalid-call: one value
  ret void
}

define void @cold(ptr %p) {
  call void @llvm.assume(i1 true) [ "cold"(ptr %p) ] ; error: invalid-call: nothing
  ret void
}

define void @stack(ptr %p) {
  call void @llvm.assume(i1 true) [ "alignstack"(ptr %p) ] ; error: invalid-call: two values
  ret void
}

define void @funclet(ptr %p) {
  call void %p() [ "funclet"(token none) ] ; error: invalid-call: one pad
  ret void
}

define void @guard(ptr %p) {
  call void %p() [ "cfguardtarget"() ] ; error: invalid-call: one value
  ret void
}

define void @control(ptr %p) {
  call void %p() [ "convergencectrl"(i32 1) ] ; error: invalid-call: one token
  ret void
}

define void @kcfi(ptr %p) {
  call void %p() [ "kcfi"(i64 1) ] ; error: invalid-call: `i32` constant
  ret void
}

define void @ptrauth(ptr %p) {
  call void %p() [ "ptrauth"(i32 1, i32 1) ] ; error: invalid-call: and an `i64`
  ret void
}
