; ARGS: --passes ocl20to12 --target-env opencl1.2
target triple = "spir64"

declare void @_Z18work_group_barrierj(i32) convergent

define spir_kernel void @k() convergent { ; error: limit: has convergence tokens
  %token = call token @llvm.experimental.convergence.entry()
  call void @_Z18work_group_barrierj(i32 1) [ "convergencectrl"(token %token) ]
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
