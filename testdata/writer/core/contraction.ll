; ARGS: --emit spv -O0
; A driver may fuse a product with a sum, even across a call, unless the entry point forbids it.
target triple = "spir64"

; CHECK-NOT: ContractionOff
; CHECK: OpExecutionMode @separate ContractionOff
; CHECK-NEXT: OpExecutionMode @half_strict ContractionOff
; CHECK-NOT: ContractionOff
; CHECK: OpDecorate %loose FPFastMathMode NotNaN|NSZ
define internal spir_func float @square(float %x) {
  %r = fmul float %x, %x
  ret float %r
}

define spir_kernel void @only_product(float addrspace(1)* %p, float %x) {
  %y = call spir_func float @square(float %x)
  store float %y, float addrspace(1)* %p
  ret void
}

define spir_kernel void @separate(float addrspace(1)* %p, float %x) {
  %y = call spir_func float @square(float %x)
  %z = fadd float %y, %x
  store float %z, float addrspace(1)* %p
  ret void
}

define spir_kernel void @may_fuse(float addrspace(1)* %p, float %x) {
  %y = fmul contract float %x, %x
  %loose = fadd nnan nsz contract float %y, %x
  store float %loose, float addrspace(1)* %p
  ret void
}

define spir_kernel void @half_strict(float addrspace(1)* %p, float %x) {
  %y = fmul float %x, %x
  %z = fadd contract float %y, %x
  store float %z, float addrspace(1)* %p
  ret void
}
