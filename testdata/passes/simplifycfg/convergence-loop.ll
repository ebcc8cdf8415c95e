; What was a loop's header keeps its own block, as no convergent call may come before its token.
; ARGS: --passes simplifycfg
; CHECK: convergence.entry()
; CHECK-NEXT: br label %head
; CHECK: convergence.loop()
; CHECK-NEXT: call void @barrier()
; CHECK-NEXT: ret void

declare void @barrier() convergent

define void @once(ptr %p) convergent {
  %t = call token @llvm.experimental.convergence.entry()
  br label %head
head:
  %u = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %t) ]
  call void @barrier() [ "convergencectrl"(token %u) ]
  br i1 false, label %head, label %exit
exit:
  ret void
}
