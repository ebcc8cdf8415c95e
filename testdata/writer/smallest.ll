; ARGS: --emit spv -O0
; A kernel that loads, computes and stores.
target triple = "spir64"

; CHECK: OpMemoryModel Physical64 OpenCL
; CHECK: OpEntryPoint Kernel @k "k"
; CHECK: @k = OpFunction void
; CHECK: OpFunctionParameter ptr<CrossWorkgroup, f32>
; CHECK: [[X:%.+]] = OpLoad f32 {{%.+}} Aligned 4
; CHECK: OpFAdd f32 [[X]] 0.5:f32
; BACK: fadd float
define spir_kernel void @k(float addrspace(1)* %p) {
  %x = load float, float addrspace(1)* %p, align 4
  %y = fadd float %x, 0.5
  store float %y, float addrspace(1)* %p, align 4
  ret void
}
