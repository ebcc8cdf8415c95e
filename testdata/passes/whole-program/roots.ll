; ARGS: -O0 --whole-program
; NOT-RUN @unreached @calls_unreached @__unreached_block_invoke_kernel: they are gone
target triple = "spir64"

; CHECK-NOT: unreached
; CHECK: @count = internal addrspace(1) constant
; CHECK-NOT: unreached
; CHECK: @listed = addrspace(1) global
; CHECK: @llvm.used = appending
; CHECK: @other_name = alias
; CHECK: @short_name = internal alias
; CHECK-NOT: unreached
@unreached_table = addrspace(2) constant [2 x i32] [i32 1, i32 2]
@count = addrspace(1) constant i32 0
@listed = addrspace(1) global i32 0
@llvm.used = appending global [2 x ptr] [ptr @kept, ptr addrspacecast (ptr addrspace(1) @listed to ptr)], section "llvm.metadata"
@other_name = alias void (ptr addrspace(1)), ptr @k
@short_name = alias i32, ptr addrspace(1) @count
@unreached_alias = alias i32 (i32), ptr @unreached

; CHECK: define internal spir_func i32 @helper(
define weak spir_func i32 @helper(i32 %x) {
  %old = load i32, ptr addrspace(1) @short_name
  %r = add i32 %x, %old
  ret i32 %r
}

; CHECK: define spir_func i32 @kept(
define spir_func i32 @kept(i32 %x) {
  ret i32 %x
}

; CHECK: define spir_kernel void @k(
; CHECK-NOT: unreached
define spir_kernel void @k(ptr addrspace(1) %p) {
  %r = call spir_func i32 @helper(i32 1)
  store i32 %r, ptr addrspace(1) %p
  ret void
}

define spir_func i32 @unreached(i32 %x) {
  ret i32 %x
}

define spir_func void @calls_unreached() {
  call spir_func void @unreached_import(ptr @__unreached_block_invoke_kernel)
  ret void
}

define spir_kernel void @__unreached_block_invoke_kernel(ptr addrspace(4) %block) {
  ret void
}

declare spir_func void @unreached_import(ptr)
