; ARGS: --passes none --no-lints --llvm-version 19
; LLVM: 19
; NOT-RUN: there are only declarations

; CHECK: declare range(i32 0, 4) i32 @values(ptr nocapture)
declare range(i32 0, 4) i32 @values(ptr captures(none) dead_on_return) memory(argmem: read, errnomem: write)
; CHECK: attributes #0 = { memory(write, argmem: read, inaccessiblemem: none) }
