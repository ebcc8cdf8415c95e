; ARGS: -O0
; Elsewhere the promise of another definition is kept.
; UNCHANGED
target triple = "x86_64-unknown-linux-gnu"

define available_externally i32 @twice(i32 %x) {
  %sum = add i32 %x, %x
  ret i32 %sum
}
