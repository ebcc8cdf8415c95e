; ARGS: -O0 --target-env opencl1.2
; A failed exchange writes the bits that it found over the expected value.
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(3) %head, ptr addrspace(1) %g) {
  %pair = alloca [2 x ptr addrspace(4)]
  %second = getelementptr ptr addrspace(4), ptr %pair, i64 1
  %p = addrspacecast ptr addrspace(1) %g to ptr addrspace(4)
  store ptr addrspace(4) %p, ptr %pair ; error: ocl20-feature: generic pointer
  %object = addrspacecast ptr addrspace(3) %head to ptr addrspace(4)
  %expected = addrspacecast ptr %pair to ptr addrspace(4)
  call spir_func i1 @_Z30atomic_compare_exchange_strongPU3AS4VU7_AtomicmPU3AS4mm(ptr addrspace(4) %object, ptr addrspace(4) %expected, i64 0)
  %found = load ptr addrspace(4), ptr %pair
  store i32 0, ptr addrspace(4) %found
  ; The pointer beside it stays known.
  %q = addrspacecast ptr addrspace(3) %head to ptr addrspace(4)
  store ptr addrspace(4) %q, ptr %second
  %kept = load ptr addrspace(4), ptr %second
  store i32 0, ptr addrspace(4) %kept
  ret void
}

declare spir_func i1 @_Z30atomic_compare_exchange_strongPU3AS4VU7_AtomicmPU3AS4mm(ptr addrspace(4), ptr addrspace(4), i64)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
