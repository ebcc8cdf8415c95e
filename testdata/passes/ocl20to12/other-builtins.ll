; ARGS: --passes ocl20to12 --target-env opencl1.2
; The cast only feeds rejected calls, so it has no error of its own.
define spir_kernel void @k(ptr addrspace(1) %p) {
  %g = addrspacecast ptr addrspace(1) %p to ptr addrspace(4)
  call spir_func void @_Z11atomic_initPU3AS4VU7_Atomicii(ptr addrspace(4) %g, i32 1) ; error: ocl20-builtin: OCL 2.0 builtin atomic_init used in 1.2
  call spir_func i32 @_Z11atomic_loadPU3AS4VU7_Atomici(ptr addrspace(4) %g) ; error: ocl20-builtin: OCL 2.0 builtin atomic_load used in 1.2
  call spir_func void @_Z21atomic_store_explicitPU3AS4VU7_Atomicii12memory_order(ptr addrspace(4) %g, i32 1, i32 0) ; error: ocl20-builtin: OCL 2.0 builtin atomic_store_explicit used in 1.2
  call spir_func i32 @_Z16atomic_fetch_addPU3AS1VU7_Atomicii(ptr addrspace(1) %p, i32 1) ; error: ocl20-builtin: OCL 2.0 builtin atomic_fetch_add used in 1.2
  call spir_func i32 @_Z15atomic_exchangePU3AS4VU7_Atomicii(ptr addrspace(4) %g, i32 1) ; error: ocl20-builtin: OCL 2.0 builtin atomic_exchange used in 1.2
  call spir_func i1 @_Z30atomic_compare_exchange_strongPU3AS4VU7_AtomiciPU3AS4ii(ptr addrspace(4) %g, ptr addrspace(4) %g, i32 1) ; error: ocl20-builtin: OCL 2.0 builtin atomic_compare_exchange_strong used in 1.2
  call spir_func void @_Z17atomic_flag_clearPU3AS4VU7_Atomici(ptr addrspace(4) %g) ; error: ocl20-builtin: OCL 2.0 builtin atomic_flag_clear used in 1.2
  call spir_func i32 @__opencl_atomic_fetch_add_4(ptr addrspace(4) %g, i32 1, i32 0, i32 1) ; error: ocl20-builtin: OCL 2.0 builtin atomic_fetch_add used in 1.2
  call spir_func void @_Z18work_group_barrierj(i32 1) ; error: ocl20-builtin: OCL 2.0 builtin work_group_barrier used in 1.2
  call spir_func i64 @_Z23get_enqueued_local_sizej(i32 0) ; error: ocl20-builtin: OCL 2.0 builtin get_enqueued_local_size used in 1.2
  call spir_func i64 @_Z20get_global_linear_idv() ; error: ocl20-builtin: OCL 2.0 builtin get_global_linear_id used in 1.2
  call spir_func i64 @_Z19get_local_linear_idv() ; error: ocl20-builtin: OCL 2.0 builtin get_local_linear_id used in 1.2
  call spir_func i32 @_Z3ctzi(i32 8) ; error: ocl20-builtin: OCL 2.0 builtin ctz used in 1.2
  call spir_func i32 @_Z21work_group_reduce_addi(i32 1) ; error: ocl20-builtin: OCL 2.0 builtin work_group_reduce_add used in 1.2
  call spir_func i32 @_Z14work_group_alli(i32 1) ; error: ocl20-builtin: OCL 2.0 builtin work_group_all used in 1.2
  call spir_func i32 @_Z20sub_group_reduce_addi(i32 1) ; error: ocl20-builtin: OCL 2.0 builtin sub_group_reduce_add used in 1.2
  call spir_func i32 @_Z18get_num_sub_groupsv() ; error: ocl20-builtin: OCL 2.0 builtin get_num_sub_groups used in 1.2
  call spir_func ptr addrspace(1) @__to_global(ptr addrspace(4) %g) ; error: ocl20-builtin: OCL 2.0 builtin to_global used in 1.2
  call spir_func i32 @_Z9get_fencePU3AS4v(ptr addrspace(4) %g) ; error: ocl20-builtin: OCL 2.0 builtin get_fence used in 1.2
  call spir_func float @_Z5fractfPU3AS4f(float 1.0, ptr addrspace(4) %g) ; error: ocl20-builtin: OCL 2.0 builtin fract used in 1.2
  call spir_func <4 x float> @_Z6vload4mPU3AS4Kf(i64 0, ptr addrspace(4) %g) ; error: ocl20-builtin: OCL 2.0 builtin vload4 used in 1.2
  call spir_func void @_Z17wait_group_eventsiPU3AS49ocl_event(i32 1, ptr addrspace(4) %g) ; error: ocl20-builtin: OCL 2.0 builtin wait_group_events used in 1.2
  ret void
}

declare spir_func void @_Z11atomic_initPU3AS4VU7_Atomicii(ptr addrspace(4), i32)
declare spir_func i32 @_Z11atomic_loadPU3AS4VU7_Atomici(ptr addrspace(4))
declare spir_func void @_Z21atomic_store_explicitPU3AS4VU7_Atomicii12memory_order(ptr addrspace(4), i32, i32)
declare spir_func i32 @_Z16atomic_fetch_addPU3AS1VU7_Atomicii(ptr addrspace(1), i32)
declare spir_func i32 @_Z15atomic_exchangePU3AS4VU7_Atomicii(ptr addrspace(4), i32)
declare spir_func i1 @_Z30atomic_compare_exchange_strongPU3AS4VU7_AtomiciPU3AS4ii(ptr addrspace(4), ptr addrspace(4), i32)
declare spir_func void @_Z17atomic_flag_clearPU3AS4VU7_Atomici(ptr addrspace(4))
declare spir_func i32 @__opencl_atomic_fetch_add_4(ptr addrspace(4), i32, i32, i32)
declare spir_func void @_Z18work_group_barrierj(i32)
declare spir_func i64 @_Z23get_enqueued_local_sizej(i32)
declare spir_func i64 @_Z20get_global_linear_idv()
declare spir_func i64 @_Z19get_local_linear_idv()
declare spir_func i32 @_Z3ctzi(i32)
declare spir_func i32 @_Z21work_group_reduce_addi(i32)
declare spir_func i32 @_Z14work_group_alli(i32)
declare spir_func i32 @_Z20sub_group_reduce_addi(i32)
declare spir_func i32 @_Z18get_num_sub_groupsv()
declare spir_func ptr addrspace(1) @__to_global(ptr addrspace(4))
declare spir_func i32 @_Z9get_fencePU3AS4v(ptr addrspace(4))
declare spir_func float @_Z5fractfPU3AS4f(float, ptr addrspace(4))
declare spir_func <4 x float> @_Z6vload4mPU3AS4Kf(i64, ptr addrspace(4))
declare spir_func void @_Z17wait_group_eventsiPU3AS49ocl_event(i32, ptr addrspace(4))

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
