; Metadata that makes a promise about a value.
; ARGS: --passes none

define void @valid(ptr %p) {
  %1 = load <2 x i8>, ptr %p, !range !{i8 0, i8 2, i8 5, i8 7}
  %2 = load ptr, ptr %p, !nonnull !{}, !align !{i64 8}, !dereferenceable !{i64 3}
  %3 = fdiv float 1.0, 3.0, !fpmath !{float 2.5}
  ret void
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!1, !1, i64 0}

define void @range_on_add(ptr %p) {
  %r = add i8 1, 2, !range !{i8 0, i8 9} ; error: invalid-metadata: `!range` does not apply to `add`
  ret void
}

define void @range_type(ptr %p) {
  %r = load i8, ptr %p, !range !{i32 0, i32 9} ; error: invalid-metadata: pairs of different integers
  ret void
}

define void @range_without_end(ptr %p) {
  %r = load i8, ptr %p, !range !{i8 0} ; error: invalid-metadata: pairs
  ret void
}

define void @range_of_nothing(ptr %p) {
  %r = load i8, ptr %p, !range !{i8 1, i8 1} ; error: invalid-metadata: pairs
  ret void
}

define void @nonnull_integer(ptr %p) {
  %r = load i8, ptr %p, !nonnull !{} ; error: invalid-metadata: `!nonnull` does not apply
  ret void
}

define void @odd_alignment(ptr %p) {
  %r = load ptr, ptr %p, !align !{i64 3} ; error: invalid-metadata: a power of two
  ret void
}

define void @narrow_size(ptr %p) {
  %r = load ptr, ptr %p, !dereferenceable !{i32 3} ; error: invalid-metadata: one `i64`
  ret void
}

define void @integer_accuracy(ptr %p) {
  %r = udiv i8 1, 3, !fpmath !{float 2.5} ; error: invalid-metadata: `!fpmath` does not apply
  ret void
}

define void @tbaa_on_address(ptr %p) {
  %r = getelementptr i8, ptr %p, i32 1, !tbaa !2 ; error: invalid-metadata: `!tbaa` does not apply
  ret void
}
