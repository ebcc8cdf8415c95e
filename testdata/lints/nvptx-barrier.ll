; From LLVM 21 on, this is what `__syncthreads` calls.

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k() {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = icmp eq i32 %id, 0
  br i1 %first, label %wait, label %done
wait:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0) ; warning: divergent-barrier: only some work-items
  br label %done
done:
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 1, i32 2}
