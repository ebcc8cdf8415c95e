; A library's body for a builtin does not hide what it means.
target triple = "nvptx64-nvidia-cuda"

declare i64 @read_register(i32)
declare void @wait_for_all()

define i64 @_Z12get_local_idj(i32 %dimension) {
  %id = call i64 @read_register(i32 %dimension)
  ret i64 %id
}

define void @_Z7barrierj(i32 %flags) {
  call void @wait_for_all()
  ret void
}

define ptx_kernel void @from_a_library(ptr addrspace(1) %p) {
  %value = call i64 @_Z12get_local_idj(i32 0)
  %zero = icmp eq i64 %value, 0
  br i1 %zero, label %wait, label %end
wait:
  call void @_Z7barrierj(i32 1) ; warning: divergent-barrier: of a work-group
  br label %end
end:
  ret void
}

define ptx_kernel void @second_dimension(ptr addrspace(1) %p) {
  %value = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %zero = icmp eq i32 %value, 0
  br i1 %zero, label %wait, label %end
wait:
  call void @_Z7barrierj(i32 1) ; warning: divergent-barrier: of a work-group
  br label %end
end:
  ret void
}

define ptx_kernel void @whole_blocks(ptr addrspace(1) %p) {
  %value = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %zero = icmp eq i32 %value, 0
  br i1 %zero, label %wait, label %end
wait:
  call void @_Z7barrierj(i32 1)
  br label %end
end:
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 1, i32 2}
