; ARGS: --passes none --no-lints --llvm-version 22
; LLVM: 22
; NOT-RUN: there are only declarations

; CHECK: declare void @reads(ptr captures(none) readonly)
declare void @reads(i32* nocapture readonly) argmemonly readonly
declare void @pure() readnone
; CHECK: attributes #0 = { memory(argmem: read) }
; CHECK: attributes #1 = { memory(none) }
