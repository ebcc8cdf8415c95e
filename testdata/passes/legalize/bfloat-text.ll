; Text for no particular version of LLVM keeps `bfloat`.
; ARGS: -O0 --target-env opencl1.2
target triple = "spir64"

; CHECK: fmul bfloat
define spir_func bfloat @square(bfloat %x) {
  %r = fmul bfloat %x, %x
  ret bfloat %r
}
