; ARGS: --passes ocl20to12 --target-env opencl1.2
define spir_kernel void @k() {
  call spir_func i32 @__read_pipe_2(target("spirv.Pipe", 0) poison, ptr addrspace(4) null, i32 4, i32 4) ; error: ocl20-builtin: OCL 2.0 builtin read_pipe used in 1.2
  call spir_func target("spirv.ReserveId") @__work_group_reserve_read_pipe(target("spirv.Pipe", 0) poison, i32 1, i32 4, i32 4) ; error: ocl20-builtin: OCL 2.0 builtin work_group_reserve_read_pipe used in 1.2
  call spir_func i32 @__get_pipe_num_packets_ro(target("spirv.Pipe", 0) poison, i32 4, i32 4) ; error: ocl20-builtin: OCL 2.0 builtin get_pipe_num_packets used in 1.2
  call spir_func target("spirv.Queue") @_Z17get_default_queuev() ; error: ocl20-builtin: OCL 2.0 builtin get_default_queue used in 1.2
  call spir_func void @_Z10ndrange_1Dm(ptr null, i64 1) ; error: ocl20-builtin: OCL 2.0 builtin ndrange_1D used in 1.2
  call spir_func i32 @__enqueue_kernel_basic(target("spirv.Queue") poison, i32 0, ptr null, ptr addrspace(4) null, ptr addrspace(4) null) ; error: ocl20-builtin: OCL 2.0 builtin enqueue_kernel used in 1.2
  call spir_func i32 @__get_kernel_work_group_size_impl(ptr addrspace(4) null, ptr addrspace(4) null) ; error: ocl20-builtin: OCL 2.0 builtin get_kernel_work_group_size used in 1.2
  call spir_func target("spirv.DeviceEvent") @_Z17create_user_eventv() ; error: ocl20-builtin: OCL 2.0 builtin create_user_event used in 1.2
  ret void
}

declare spir_func i32 @__read_pipe_2(target("spirv.Pipe", 0), ptr addrspace(4), i32, i32)
declare spir_func target("spirv.ReserveId") @__work_group_reserve_read_pipe(target("spirv.Pipe", 0), i32, i32, i32)
declare spir_func i32 @__get_pipe_num_packets_ro(target("spirv.Pipe", 0), i32, i32)
declare spir_func target("spirv.Queue") @_Z17get_default_queuev()
declare spir_func void @_Z10ndrange_1Dm(ptr, i64)
declare spir_func i32 @__enqueue_kernel_basic(target("spirv.Queue"), i32, ptr, ptr addrspace(4), ptr addrspace(4))
declare spir_func i32 @__get_kernel_work_group_size_impl(ptr addrspace(4), ptr addrspace(4))
declare spir_func target("spirv.DeviceEvent") @_Z17create_user_eventv()

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
