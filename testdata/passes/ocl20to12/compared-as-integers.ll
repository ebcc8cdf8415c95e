; Pointers into different spaces differ, even if their bits are the same there.
; ARGS: -O0 --target-env opencl1.2
target triple = "spir64"

; CHECK-LABEL: define {{.*}}@k(
; CHECK-NOT: ptrtoint
; CHECK: ret void
define spir_kernel void @k(ptr addrspace(1) %g, ptr addrspace(3) %l) {
  %a = addrspacecast ptr addrspace(1) %g to ptr addrspace(4)
  %b = addrspacecast ptr addrspace(3) %l to ptr addrspace(4)
  %x = ptrtoint ptr addrspace(4) %a to i64
  %y = ptrtoint ptr addrspace(4) %b to i64
  %same = icmp eq i64 %x, %y
  %wide = zext i1 %same to i32
  store i32 %wide, ptr addrspace(1) %g
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
