; Where attributes may stand.
; ARGS: --passes none

%opaque = type opaque

declare void @valid(ptr sret(i32) inreg, <2 x ptr> align 4, i8 signext range(i8 0, 3), ptr "any") readnone
declare noalias ptr @also_valid(ptr returned nocapture readonly, [2 x float] nofpclass(nan)) noinline optnone
declare void @many(...)

declare void @nonnull_integer(i32 nonnull) ; error: invalid-attribute: `nonnull` does not apply to parameter 1, of type `i32`

declare void @aligned_float(i8, float align 4) ; error: invalid-attribute: parameter 2

declare zeroext float @extended_float() ; error: invalid-attribute: `zeroext` does not apply to the result

declare noundef void @defined_nothing() ; error: invalid-attribute: `noundef`

declare void @range_width(i8 range(i16 0, 3)) ; error: invalid-attribute: `range`

declare void @range_without_end(i8 range(i8 0)) ; error: syntax: `range` cannot take

declare void @classless(i32 nofpclass(nan)) ; error: invalid-attribute: `nofpclass`

declare void @misplaced(ptr nounwind) ; error: invalid-attribute: `nounwind` does not apply to parameter 1

declare byval(i32) ptr @byval_result() ; error: invalid-attribute: `byval` does not apply to the result

declare void @nonnull_function() nonnull ; error: invalid-attribute: `nonnull` does not apply to a function

declare void @both_extensions(i8 zeroext signext) ; error: invalid-attribute: exclude each other

declare void @both_directions(ptr readonly writeonly) ; error: invalid-attribute: exclude each other

declare void @two_ways(ptr byval(i8) sret(i8)) ; error: invalid-attribute: exclude each other

declare void @undecided() noinline alwaysinline ; error: invalid-attribute: exclude each other

declare void @inlinable() optnone ; error: invalid-attribute: needs `noinline`

declare void @unsized(ptr byval(%opaque)) ; error: invalid-attribute: a type with a size

declare void @late_sret(i8, i8, ptr sret(i8)) ; error: invalid-attribute: first or second

declare i8 @sret_and_result(ptr sret(i8)) ; error: invalid-attribute: needs a `void` result

declare i8 @two_returned(i8 returned, i8 returned) ; error: invalid-attribute: only one parameter

declare i8 @returned_type(i16 returned) ; error: invalid-attribute: cannot be `returned`

declare void @immediate(i8 immarg) ; error: invalid-attribute: only to intrinsics

declare void @element(ptr elementtype(i8)) ; error: invalid-attribute: only to calls

declare void @built_in() builtin ; error: invalid-attribute: only to calls

define void @on_a_call(ptr %f) {
  call void %f(i32 noalias 1) ; error: invalid-attribute: `noalias`
  ret void
}

define void @on_a_variadic_argument() {
  call void (...) @many(float signext 1.0) ; error: invalid-attribute: `signext`
  ret void
}

declare void @odd_frame() "frame-pointer"="some" ; error: invalid-attribute: cannot be "some"

declare void @odd_truth() "no-jump-tables"="yes" ; error: invalid-attribute: cannot be "yes"

declare void @odd_feature() "target-features"="sse" ; error: invalid-attribute: cannot be "sse"

declare ptr @sized(ptr, i32, i64) allocsize(1, 2) "denormal-fp-math"="dynamic,ieee" "warn-stack-size"="8"

declare ptr @sized_by_pointer(ptr) allocsize(0) ; error: invalid-attribute: must name integer parameters

declare void @early_inalloca(ptr inalloca(i32), i32) ; error: invalid-attribute: on the last parameter

declare void @table() jumptable ; error: invalid-attribute: needs `unnamed_addr`

declare void @denormals() "denormal-fp-math"="flush" ; error: invalid-attribute: cannot be "flush"

declare void @stack() "warn-stack-size"="big" ; error: invalid-attribute: cannot be "big"

declare void @empty_feature() "target-features"="+a,,+b" ; error: invalid-attribute: cannot be "+a,,+b"
