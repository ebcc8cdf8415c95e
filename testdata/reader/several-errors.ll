; A syntax error does not hide the function's other errors.
; ARGS: --passes none
%struct.anon = type { i32 }
%struct.anon.0 = type { i64 }

define i32 @f(i32 %x, %struct.anon %s) {
  %a = add i32 %x, %nowhere ; error: undefined-name: `%nowhere` is not defined
  %b = frobnicate i32 %a ; error: syntax: expected an instruction
  %c = add i32 %b, %later
  %d = icmp sideways i32 %c, 1 ; error: syntax: expected a predicate
  %later = extractvalue %struct.anon.0 %s, 0 ; error: type-mismatch: `%struct.anon`, not `%struct.anon.0`
  ret i32 %c
}
