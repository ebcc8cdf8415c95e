; Forms that are refused as they are read.
; ARGS: --passes none

declare riscv_vls_cc(64) void @even()

declare riscv_vls_cc(48) void @odd() ; error: syntax: a power of two

define void @token(ptr %p) {
  fence acquire, !other !{token none} ; error: syntax: cannot hold a token
  ; FATAL
  ret void
}
