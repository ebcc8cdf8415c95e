; ARGS: -O0
; A function that is only `inline` keeps a body that back ends emit, inlined or not.
target triple = "spir64"

; CHECK: define internal spir_func i32 @twice(
define available_externally hidden spir_func i32 @twice(i32 %x) {
  %sum = add i32 %x, %x
  ret i32 %sum
}

; The device has this one.
; CHECK: define available_externally spir_func i32 @_Z3minii(
define available_externally spir_func i32 @_Z3minii(i32 %a, i32 %b) {
  %is_less = icmp slt i32 %a, %b
  %least = select i1 %is_less, i32 %a, i32 %b
  ret i32 %least
}

; CHECK: define spir_kernel void @k(
define available_externally spir_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  %doubled = call spir_func i32 @twice(i32 %x)
  store i32 %doubled, ptr addrspace(1) %out
  ret void
}
