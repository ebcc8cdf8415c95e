; ARGS: --passes ocl20to12 --target-env opencl1.2
%opencl.image2d_rw_t = type opaque
%opencl.pipe_wo_t = type opaque
%opencl.queue_t = type opaque
%struct.list = type { %struct.list*, i32 }

define spir_kernel void @image(%opencl.image2d_rw_t addrspace(1)* %i) { ; error: ocl20-feature: read_write image
  ret void
}

define spir_kernel void @pipe(%opencl.pipe_wo_t addrspace(1)* %p) { ; error: ocl20-feature: pipe
  ret void
}

define spir_kernel void @queue(%opencl.queue_t* %q) { ; error: ocl20-feature: device queue or event
  ret void
}

define spir_func void @plain(%struct.list %head) {
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
