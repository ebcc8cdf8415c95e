; Returns and branches.
; ARGS: --passes none

define void @valid(i128 %x, ptr %p) {
  switch i128 %x, label %a [ i128 1, label %a  i128 18446744073709551617, label %a ]
a:
  indirectbr ptr %p, [label %a, label %b]
b:
  unreachable
}

define i32 @wrong_result() {
  ret i64 0 ; error: type-mismatch: returns `i32`, not `i64`
}

define i32 @no_result() {
  ret void ; error: type-mismatch: returns `i32`, not `void`
}

define void @unwanted_result() {
  ret i32 0 ; error: type-mismatch: returns `void`, not `i32`
}

define void @wide_condition(i8 %c) {
  br i8 %c, label %a, label %a ; error: type-mismatch: must be `i1`
a:
  ret void
}

define void @switch_on_float(float %x) {
  switch float %x, label %a [] ; error: type-mismatch: needs an integer
a:
  ret void
}

define void @case_type(i8 %x) {
  switch i8 %x, label %a [ i16 1, label %a ] ; error: type-mismatch: case 1 has type `i16`
a:
  ret void
}

define void @variable_case(i8 %x) {
  switch i8 %x, label %a [ i8 %x, label %a ] ; error: invalid-operands: not an integer constant
a:
  ret void
}

define void @repeated_case(i8 %x) {
  switch i8 %x, label %a [ i8 -1, label %a  i8 255, label %a ] ; error: invalid-control-flow: two cases for -1
a:
  ret void
}

define void @indirect_integer(i64 %x) {
  indirectbr i64 %x, [label %a] ; error: type-mismatch: needs a pointer
a:
  ret void
}

define void @back_to_entry() {
entry:
  br label %entry ; error: invalid-control-flow: the entry block
}

define void @dead_edge_to_entry() {
entry:
  ret void
dead:
  br label %entry ; error: invalid-control-flow: the entry block
}
