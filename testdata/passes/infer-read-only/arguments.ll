; ARGS: --passes infer-read-only

; CHECK: @k(ptr noalias readonly %in, ptr noalias %out, ptr noalias %by.callee, ptr noalias %kept, ptr %plain)
define spir_kernel void @k(ptr noalias %in, ptr noalias %out, ptr noalias %by.callee, ptr noalias %kept, ptr %plain) {
  %x = load i32, ptr %in
  %y = load i32, ptr %plain
  %sum = add i32 %x, %y
  store i32 %sum, ptr %out
  call void @clear(ptr %by.callee)
  %slot = alloca ptr
  store ptr %kept, ptr %slot
  %again = load ptr, ptr %slot
  store i32 1, ptr %again
  ret void
}

define void @clear(ptr %p) {
  store i32 0, ptr %p
  ret void
}
