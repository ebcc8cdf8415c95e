; ARGS: -O0
; A function that is only `inline` keeps a body that back ends emit, inlined or not.
target triple = "spir64"

; CHECK: define internal spir_func i32 @twice(
define available_externally hidden spir_func i32 @twice(i32 %x) {
  %sum = add i32 %x, %x
  ret i32 %sum
}

; A stand-in for a builtin that the device may lack.
; CHECK: define internal spir_func i32 @_Z3ctzj(
define available_externally spir_func i32 @_Z3ctzj(i32 %x) {
  %count = call i32 @llvm.cttz.i32(i32 %x, i1 false)
  ret i32 %count
}

; CHECK: define spir_kernel void @k(
define available_externally spir_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  %doubled = call spir_func i32 @twice(i32 %x)
  store i32 %doubled, ptr addrspace(1) %out
  ret void
}

declare i32 @llvm.cttz.i32(i32, i1)
