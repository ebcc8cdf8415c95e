; ARGS: --device %S/small.toml
target triple = "spir64"

@count = addrspace(1) global i32 0 ; error: device-lacks: needs `__opencl_c_program_scope_global_variables`
@unused = addrspace(1) global i32 0

declare spir_func i32 @_Z16get_sub_group_idv()
declare spir_func <4 x i32> @_Z16sub_group_balloti(i32)
declare spir_func i32 @_Z23intel_sub_group_shuffleij(i32, i32)
declare spir_func i16 @_Z23intel_sub_group_shufflesj(i16, i32)
declare spir_func i32 @_Z12amd_bitalignjjj(i32, i32, i32)
declare spir_func i32 @_Z8atom_addPU3AS1Vii(ptr addrspace(1), i32)
declare spir_func i64 @_Z8atom_addPU3AS1Vll(ptr addrspace(1), i64)
declare spir_func i32 @_Z21work_group_reduce_addi(i32)
declare spir_func i32 @_Z11atomic_loadPU3AS1VU7_Atomici(ptr addrspace(1))
declare spir_func i32 @_Z20atomic_load_explicitPU3AS1VU7_Atomici12memory_order12memory_scope(ptr addrspace(1), i32, i32)
declare spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32, i32, i32)
declare spir_func i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1))

define spir_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %image) {
  %id = call spir_func i32 @_Z16get_sub_group_idv()
  %ballot = call spir_func <4 x i32> @_Z16sub_group_balloti(i32 1) ; error: device-lacks: `sub_group_ballot` needs `cl_khr_subgroup_ballot`
  %word = call spir_func i32 @_Z23intel_sub_group_shuffleij(i32 1, i32 0)
  %short = call spir_func i16 @_Z23intel_sub_group_shufflesj(i16 1, i32 0) ; error: device-lacks: needs `cl_intel_subgroups_short`
  %aligned = call spir_func i32 @_Z12amd_bitalignjjj(i32 1, i32 2, i32 3) ; error: device-lacks: needs `cl_amd_media_ops`
  %narrow = call spir_func i32 @_Z8atom_addPU3AS1Vii(ptr addrspace(1) @count, i32 1)
  %wide = call spir_func i64 @_Z8atom_addPU3AS1Vll(ptr addrspace(1) %p, i64 1) ; error: device-lacks: needs `cl_khr_int64_base_atomics`
  %sum = call spir_func i32 @_Z21work_group_reduce_addi(i32 1) ; error: device-lacks: needs `__opencl_c_work_group_collective_functions`
  %implicit = call spir_func i32 @_Z11atomic_loadPU3AS1VU7_Atomici(ptr addrspace(1) %p) ; error: device-lacks: needs `__opencl_c_atomic_order_seq_cst`
  %relaxed = call spir_func i32 @_Z20atomic_load_explicitPU3AS1VU7_Atomici12memory_order12memory_scope(ptr addrspace(1) %p, i32 0, i32 1)
  %ordered = call spir_func i32 @_Z20atomic_load_explicitPU3AS1VU7_Atomici12memory_order12memory_scope(ptr addrspace(1) %p, i32 5, i32 1) ; error: device-lacks: `memory_order_seq_cst` needs
  %acquired = call spir_func i32 @_Z20atomic_load_explicitPU3AS1VU7_Atomici12memory_order12memory_scope(ptr addrspace(1) %p, i32 2, i32 1) ; error: device-lacks: `memory_order_acquire` needs `__opencl_c_atomic_order_acq_rel`
  %far = call spir_func i32 @_Z20atomic_load_explicitPU3AS1VU7_Atomici12memory_order12memory_scope(ptr addrspace(1) %p, i32 0, i32 2) ; error: device-lacks: `memory_scope_device` needs `__opencl_c_atomic_scope_device`
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 2, i32 4, i32 1)
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 1, i32 4, i32 2)
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 2, i32 4, i32 2) ; error: device-lacks: `memory_scope_device` needs
  %width = call spir_func i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1) %image) ; error: device-lacks: needs `__opencl_c_images`
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 3, i32 0}
