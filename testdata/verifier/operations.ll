; The operand types of instructions that compute a value.
; ARGS: --passes none

define void @valid(<2 x ptr> %ps, <2 x i1> %cs, <vscale x 2 x i32> %s, { i32, [2 x float] } %a) {
  %1 = icmp ult <2 x ptr> %ps, zeroinitializer
  %2 = select <2 x i1> %cs, <2 x ptr> %ps, <2 x ptr> poison
  %3 = select i1 true, { i32, [2 x float] } %a, { i32, [2 x float] } %a
  %4 = shufflevector <vscale x 2 x i32> %s, <vscale x 2 x i32> %s, <vscale x 4 x i32> zeroinitializer
  %5 = shufflevector <2 x i1> %cs, <2 x i1> %cs, <3 x i32> <i32 3, i32 poison, i32 0>
  %6 = extractelement <2 x i1> %cs, i8 7
  %7 = insertvalue { i32, [2 x float] } %a, float 1.0, 1, 1
  %8 = freeze { i32, [2 x float] } %a
  ret void
}

define void @add_floats(float %a) {
  %r = add float %a, %a ; error: type-mismatch: `add` needs integers, not `float`
  ret void
}

define void @xor_pointers(ptr %a) {
  %r = xor ptr %a, %a ; error: type-mismatch: `xor` needs integers
  ret void
}

define void @fadd_integers(<2 x i32> %a) {
  %r = fadd <2 x i32> %a, %a ; error: type-mismatch: needs floating-point values
  ret void
}

define void @fneg_integer(i32 %a) {
  %r = fneg i32 %a ; error: type-mismatch: needs floating-point values
  ret void
}

define void @icmp_floats(float %a) {
  %r = icmp eq float %a, %a ; error: type-mismatch: integers or pointers
  ret void
}

define void @fcmp_integers(i32 %a) {
  %r = fcmp oeq i32 %a, %a ; error: type-mismatch: needs floating-point values
  ret void
}

define void @select_on_byte(i8 %c) {
  %r = select i8 %c, i32 1, i32 2 ; error: type-mismatch: a condition of type `i8`
  ret void
}

define void @select_lanes(<2 x i1> %c, <4 x i8> %a) {
  %r = select <2 x i1> %c, <4 x i8> %a, <4 x i8> %a ; error: type-mismatch: cannot select
  ret void
}

define void @select_scalar_by_vector(<2 x i1> %c) {
  %r = select <2 x i1> %c, i8 1, i8 2 ; error: type-mismatch: cannot select
  ret void
}

define void @select_mixed(i1 %c) {
  %r = select i1 %c, i32 1, i64 2 ; error: type-mismatch: mixes `i32` and `i64`
  ret void
}

define void @select_token(i1 %c) {
  %r = select i1 %c, token none, token none ; error: type-mismatch: cannot work on `token`
  ret void
}

define void @extract_from_array([2 x i8] %a) {
  %r = extractelement [2 x i8] %a, i32 0 ; error: type-mismatch: needs a vector
  ret void
}

define void @float_lane(<2 x i8> %a) {
  %r = extractelement <2 x i8> %a, float 0.0 ; error: type-mismatch: must be an integer
  ret void
}

define void @insert_wrong_element(<2 x i8> %a) {
  %r = insertelement <2 x i8> %a, i16 0, i32 0 ; error: type-mismatch: not the element type
  ret void
}

define void @shuffle_mixed(<2 x i8> %a, <4 x i8> %b) {
  %r = shufflevector <2 x i8> %a, <4 x i8> %b, <2 x i32> zeroinitializer ; error: type-mismatch: mixes
  ret void
}

define void @shuffle_wide_mask(<2 x i8> %a) {
  %r = shufflevector <2 x i8> %a, <2 x i8> %a, <2 x i64> zeroinitializer ; error: type-mismatch: cannot be the mask
  ret void
}

define void @shuffle_past_the_end(<2 x i8> %a) {
  %r = shufflevector <2 x i8> %a, <2 x i8> %a, <2 x i32> <i32 0, i32 4> ; error: invalid-operands: lanes below 4
  ret void
}

define void @shuffle_variable_mask(<2 x i32> %a) {
  %r = shufflevector <2 x i32> %a, <2 x i32> %a, <2 x i32> %a ; error: invalid-operands: must be a constant
  ret void
}

define void @insert_wrong_member({ i8, i16 } %a) {
  %r = insertvalue { i8, i16 } %a, i8 0, 1 ; error: type-mismatch: the member has type `i16`
  ret void
}

define void @insert_past_the_end([2 x i8] %a) {
  %r = insertvalue [2 x i8] %a, i8 0, 2 ; error: type-mismatch: has no member 2
  ret void
}

define void @insert_into_vector(<2 x i8> %a) {
  %r = insertvalue <2 x i8> %a, i8 0, 0 ; error: type-mismatch: has no member 0
  ret void
}
