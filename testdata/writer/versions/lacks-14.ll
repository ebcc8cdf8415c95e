; ARGS: --passes none --no-lints --llvm-version 14
; LLVM: 14

declare preserve_nonecc void @convention() ; error: llvm-version: LLVM 14 has no calling convention `preserve_nonecc`
declare void @buffer(target("dx.RawBuffer", i8, 0, 0)) ; error: llvm-version: it needs `--llvm-version 16` or later

define i64 @f(ptr %p) {
  %old = atomicrmw xchg ptr %p, ptr null monotonic ; error: llvm-version: LLVM 14 has no
  %time = call i64 @llvm.readsteadycounter() ; error: llvm-version: LLVM 14 has no intrinsic `llvm.readsteadycounter`
  ret i64 %time
}

declare i64 @llvm.readsteadycounter()
