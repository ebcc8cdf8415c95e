; ocloc builds a kernel with more than the eight that OpenCL promises.
; ARGS: --emit spv --device intel-tgllp
target triple = "spir64"

; CHECK: @k = OpFunction
define spir_kernel void @k(ptr addrspace(2) %a, ptr addrspace(2) %b, ptr addrspace(2) %c, ptr addrspace(2) %d, ptr addrspace(2) %e, ptr addrspace(2) %f, ptr addrspace(2) %g, ptr addrspace(2) %h, ptr addrspace(2) %i, ptr addrspace(2) %j) {
  ret void
}
