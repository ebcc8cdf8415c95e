; ARGS: --passes infer-address-spaces
; UNCHANGED
; A pointer that was a vector's only lane may point anywhere.
target triple = "spir64"

define void @either(i1 %c, ptr addrspace(3) %local, <1 x ptr addrspace(4)> %lanes) {
  %known = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  %unknown = bitcast <1 x ptr addrspace(4)> %lanes to ptr addrspace(4)
  %p = select i1 %c, ptr addrspace(4) %known, ptr addrspace(4) %unknown
  store i32 1, ptr addrspace(4) %p
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
