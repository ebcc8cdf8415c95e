; ARGS: --passes none --no-lints --llvm-version 14
; LLVM: 14
; NOT-RUN: there are only declarations

; CHECK: target datalayout = "e-p2:32:32-p7:64:64-ni:7"
target datalayout = "e-p2(constant):32:32-pu7:64:64"

; CHECK: declare noundef i32 @values(i8* nocapture readonly, i8*, i8* noalias, float)
declare noundef range(i32 0, 4) i32 @values(ptr captures(none) readonly, ptr captures(address) initializes((0, 4)), ptr noalias writable dead_on_unwind, float nofpclass(nan))
declare void @none() memory(none) nounwind nocreateundeforpoison
declare void @arguments(ptr) memory(argmem: read)
declare void @both(ptr) memory(argmem: write, inaccessiblemem: readwrite)
declare void @mixed(ptr) memory(read, argmem: readwrite) uwtable(sync)
declare void @errno() memory(errnomem: write) "frame-pointer"="reserved"
; CHECK: attributes #0 = { nounwind readnone }
; CHECK: attributes #1 = { argmemonly readonly }
; CHECK: attributes #2 = { inaccessiblemem_or_argmemonly }
; CHECK: attributes #3 = { uwtable }
; CHECK: attributes #4 = { "frame-pointer"="all" writeonly }

; CHECK: = !{i32 1, !"PIC Level", i32 2}
!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
