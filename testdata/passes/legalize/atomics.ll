; ARGS: --passes legalize --device opencl2.0
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

; CHECK-LABEL: @kept(
; CHECK-NEXT: atomicrmw umax
; CHECK-NOT: atomicrmw
define spir_func i32 @kept(ptr addrspace(1) %p, i32 %x) {
  %old = atomicrmw umax ptr addrspace(1) %p, i32 %x monotonic
  ret i32 %old
}

define spir_func i32 @nand(ptr addrspace(1) %p, i32 %x) {
  %old = atomicrmw nand ptr addrspace(1) %p, i32 %x acq_rel
  ret i32 %old
}

define spir_func i32 @uinc_wrap(ptr addrspace(1) %p, i32 %x) {
  %old = atomicrmw uinc_wrap ptr addrspace(1) %p, i32 %x acq_rel
  ret i32 %old
}

define spir_func i32 @udec_wrap(ptr addrspace(1) %p, i32 %x) {
  %old = atomicrmw udec_wrap ptr addrspace(1) %p, i32 %x acq_rel
  ret i32 %old
}

define spir_func i32 @usub_cond(ptr addrspace(1) %p, i32 %x) {
  %old = atomicrmw usub_cond ptr addrspace(1) %p, i32 %x acq_rel
  ret i32 %old
}

define spir_func i64 @usub_sat(ptr addrspace(1) %p, i64 %x) {
  %old = atomicrmw usub_sat ptr addrspace(1) %p, i64 %x acq_rel
  ret i64 %old
}

define spir_func float @fadd(ptr addrspace(1) %p, float %x) {
  %old = atomicrmw fadd ptr addrspace(1) %p, float %x acq_rel
  ret float %old
}

define spir_func double @fsub(ptr addrspace(1) %p, double %x) {
  %old = atomicrmw fsub ptr addrspace(1) %p, double %x acq_rel
  ret double %old
}

define spir_func float @fmax(ptr addrspace(1) %p, float %x) {
  %old = atomicrmw fmax ptr addrspace(1) %p, float %x acq_rel
  ret float %old
}

define spir_func float @fminimum(ptr addrspace(1) %p, float %x) {
  %old = atomicrmw fminimum ptr addrspace(1) %p, float %x acq_rel
  ret float %old
}

define spir_func i32 @private(i32 %x, i32 %y) {
  %own = alloca i32
  store atomic i32 3, ptr %own release, align 4
  %first = atomicrmw add ptr %own, i32 %x seq_cst
  %pair = cmpxchg ptr %own, i32 4, i32 %y acq_rel monotonic
  %second = extractvalue { i32, i1 } %pair, 0
  %third = load atomic i32, ptr %own acquire, align 4
  %sum = add i32 %first, %second
  %r = xor i32 %sum, %third
  ret i32 %r
}
