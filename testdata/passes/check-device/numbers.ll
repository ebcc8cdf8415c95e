; Each function is reported once, where it first computes. A pointer to `half` needs nothing.
; ARGS: --device %S/small.toml
target triple = "spir64"

declare spir_func float @_Z10vload_halfmPU3AS1KDh(i64, ptr addrspace(1))

define spir_func double @exported(ptr addrspace(1) %p) {
  %x = load double, ptr addrspace(1) %p
  %square = fmul double %x, %x ; error: device-lacks: `double` needs `cl_khr_fp64`
  %cube = fmul double %square, %x
  ret double %cube
}

define internal spir_func double @unreached(double %x) {
  %square = fmul double %x, %x
  ret double %square
}

define spir_kernel void @storage(ptr addrspace(1) %p) {
  %second = getelementptr half, ptr addrspace(1) %p, i64 1
  %x = call spir_func float @_Z10vload_halfmPU3AS1KDh(i64 0, ptr addrspace(1) %second)
  store float %x, ptr addrspace(1) %p
  ret void
}

define spir_kernel void @arithmetic(ptr addrspace(1) %p) {
  %x = load <2 x half>, ptr addrspace(1) %p
  %twice = fadd <2 x half> %x, %x ; error: device-lacks: needs `cl_khr_fp16`
  store <2 x half> %twice, ptr addrspace(1) %p
  ret void
}
