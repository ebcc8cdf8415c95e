; ARGS: --remarks --filter-print-funcs helper,unused
; CHECK-LABEL: @k(
; CHECK-NEXT: call void @kept(

define void @kept(ptr %p) noinline {
  store volatile i32 0, ptr %p
  ret void
}

; This goes, but its call lives on in the kernel.
define internal void @helper(ptr %p) {
  call void @kept(ptr %p) ; note: not-inlined: `kept` is not inlined into `helper`
  ret void
}

; No kernel reaches this.
define void @unused(ptr %p) {
  %a = alloca i32
  call void @kept(ptr %a)
  ret void
}

define spir_kernel void @k(ptr %p) {
  call void @helper(ptr %p)
  ret void
}
