; ARGS: --passes igc-add-implicit-gid
; UNCHANGED
define spir_kernel void @k() {
  ret void
}
