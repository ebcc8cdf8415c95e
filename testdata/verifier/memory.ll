; Allocation, addresses and plain accesses.
; ARGS: --passes none

%opaque = type opaque
%pair = type { i32, [2 x float] }

define void @valid(ptr %p, <2 x i64> %v) {
  %1 = alloca %pair, i8 3
  %2 = getelementptr %pair, ptr %p, <2 x i64> %v, <2 x i32> <i32 1, i32 1>, i8 9
  %3 = getelementptr <4 x i8>, ptr %p, i32 0, i32 7
  %4 = getelementptr i8, ptr %p
  %5 = load volatile %pair, ptr %p
  store target("spirv.Event") zeroinitializer, ptr %p
  ret void
}

define void @alloca_opaque() {
  %r = alloca %opaque ; error: type-mismatch: no size
  ret void
}

define void @alloca_float_count() {
  %r = alloca i8, float 1.0 ; error: type-mismatch: a count must be an integer
  ret void
}

define void @load_from_integer(i64 %a) {
  %r = load i8, i64 %a ; error: type-mismatch: needs a pointer, not `i64`
  ret void
}

define void @load_from_vector(<2 x ptr> %a) {
  %r = load <2 x i8>, <2 x ptr> %a ; error: type-mismatch: needs a pointer
  ret void
}

define void @load_opaque(ptr %p) {
  %r = load { %opaque }, ptr %p ; error: type-mismatch: no size
  ret void
}

define void @store_swapped(ptr %p) {
  store ptr %p, i32 0 ; error: type-mismatch: needs a pointer, not `i32`
  ret void
}

define void @store_token(ptr %p) {
  store token none, ptr %p ; error: type-mismatch: no size
  ret void
}

define void @index_opaque(ptr %p) {
  %r = getelementptr %opaque, ptr %p, i32 1 ; error: type-mismatch: no size
  ret void
}

define void @float_index(ptr %p) {
  %r = getelementptr i8, ptr %p, float 1.0 ; error: type-mismatch: must be an integer
  ret void
}

define void @wide_field_number(ptr %p) {
  %r = getelementptr %pair, ptr %p, i32 0, i64 1 ; error: type-mismatch: index 2 is no field
  ret void
}

define void @variable_field_number(ptr %p, i32 %i) {
  %r = getelementptr %pair, ptr %p, i32 0, i32 %i ; error: type-mismatch: not constant
  ret void
}

define void @missing_field(ptr %p) {
  %r = getelementptr %pair, ptr %p, i32 0, i32 2 ; error: type-mismatch: has no member 2
  ret void
}

define void @too_many_indices(ptr %p) {
  %r = getelementptr i32, ptr %p, i32 0, i32 0 ; error: type-mismatch: `i32` has no member
  ret void
}

define void @index_lanes(<2 x ptr> %p, <4 x i32> %i) {
  %r = getelementptr i8, <2 x ptr> %p, <4 x i32> %i ; error: type-mismatch: number of lanes
  ret void
}

%unsized = type opaque
define void @no_index() {
  getelementptr %unsized, ptr null ; error: type-mismatch: has no size
  ret void
}
