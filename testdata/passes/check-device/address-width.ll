target triple = "spir" ; error: device-address-width: the module has 32-bit addresses
; ARGS: --device %S/small.toml

define spir_kernel void @k() {
  ret void
}
