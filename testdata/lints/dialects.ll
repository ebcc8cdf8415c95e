; Barriers and ids count in every dialect. Each kernel waits if its value is 0.
target triple = "spir64"

declare i64 @_Z12get_local_idj(i32)
declare i64 @_Z32__spirv_BuiltInLocalInvocationIdi(i32)
declare i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32)
declare i64 @_Z26__spirv_BuiltInWorkgroupIdi(i32)
declare i32 @_Z25__spirv_BuiltInSubgroupIdv()
declare i32 @__builtin_IB_get_local_id_y()
declare i32 @_Z18__spirv_AtomicIAddPU3AS1iiii(ptr addrspace(1), i32, i32, i32)
declare void @_Z7barrierj(i32)
declare void @_Z22__spirv_ControlBarrieriii(i32, i32, i32)
declare void @__builtin_spirv_OpControlBarrier_i32_i32_i32(i32, i32, i32)
declare void @__builtin_IB_thread_group_barrier()
declare i32 @_Z17__spirv_GroupIAddiii(i32, i32, i32)
declare void @_Z7barrierf(float)

define spir_kernel void @intel_spirv_barrier(ptr addrspace(1) %p) {
  %value = call i64 @_Z12get_local_idj(i32 0)
  %zero = icmp eq i64 %value, 0
  br i1 %zero, label %wait, label %end
wait:
  call void @__builtin_spirv_OpControlBarrier_i32_i32_i32(i32 2, i32 2, i32 528) ; warning: divergent-barrier: of a work-group
  br label %end
end:
  ret void
}

define spir_kernel void @intel_id_and_barrier(ptr addrspace(1) %p) {
  %value = call i32 @__builtin_IB_get_local_id_y()
  %zero = icmp eq i32 %value, 0
  br i1 %zero, label %wait, label %end
wait:
  call void @__builtin_IB_thread_group_barrier() ; warning: divergent-barrier: of a work-group
  br label %end
end:
  ret void
}

define spir_kernel void @spirv_id(ptr addrspace(1) %p) {
  %value = call i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 1)
  %zero = icmp eq i64 %value, 0
  br i1 %zero, label %wait, label %end
wait:
  call void @_Z7barrierj(i32 1) ; warning: divergent-barrier: of a work-group
  br label %end
end:
  ret void
}

define spir_kernel void @spirv_reduction(ptr addrspace(1) %p) {
  %value = call i64 @_Z12get_local_idj(i32 0)
  %zero = icmp eq i64 %value, 0
  br i1 %zero, label %wait, label %end
wait:
  %sum = call i32 @_Z17__spirv_GroupIAddiii(i32 3, i32 0, i32 1) ; warning: divergent-barrier: of a sub-group
  br label %end
end:
  ret void
}

define spir_kernel void @spirv_group_id(ptr addrspace(1) %p) {
  %value = call i64 @_Z26__spirv_BuiltInWorkgroupIdi(i32 0)
  %zero = icmp eq i64 %value, 0
  br i1 %zero, label %wait, label %end
wait:
  call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 272)
  br label %end
end:
  ret void
}

define spir_kernel void @spirv_ids_cancel(ptr addrspace(1) %p) {
  %global = call i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 0)
  %local = call i64 @_Z32__spirv_BuiltInLocalInvocationIdi(i32 0)
  %value = sub i64 %global, %local
  %zero = icmp eq i64 %value, 0
  br i1 %zero, label %wait, label %end
wait:
  call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 272)
  br label %end
end:
  ret void
}

; SPIR-V has the scope as an argument.
define spir_kernel void @one_sub_group_waits_for_itself(ptr addrspace(1) %p) {
  %value = call i32 @_Z25__spirv_BuiltInSubgroupIdv()
  %zero = icmp eq i32 %value, 0
  br i1 %zero, label %wait, label %end
wait:
  call void @_Z22__spirv_ControlBarrieriii(i32 3, i32 3, i32 272)
  br label %end
end:
  ret void
}

define spir_kernel void @one_sub_group_waits_for_all(ptr addrspace(1) %p) {
  %value = call i32 @_Z25__spirv_BuiltInSubgroupIdv()
  %zero = icmp eq i32 %value, 0
  br i1 %zero, label %wait, label %end
wait:
  call void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 272) ; warning: divergent-barrier: of a work-group
  br label %end
end:
  ret void
}

; An atomic's operand comes after its scope and semantics.
define spir_kernel void @spirv_atomic_counts(ptr addrspace(1) %p) {
  %value = call i32 @_Z18__spirv_AtomicIAddPU3AS1iiii(ptr addrspace(1) %p, i32 1, i32 0, i32 1)
  %zero = icmp eq i32 %value, 0
  br i1 %zero, label %wait, label %end
wait:
  call void @_Z7barrierj(i32 1) ; warning: divergent-barrier: of a work-group
  br label %end
end:
  ret void
}

define spir_kernel void @spirv_atomic_loads(ptr addrspace(1) %p) {
  %value = call i32 @_Z18__spirv_AtomicIAddPU3AS1iiii(ptr addrspace(1) %p, i32 1, i32 0, i32 0)
  %zero = icmp eq i32 %value, 0
  br i1 %zero, label %wait, label %end
wait:
  call void @_Z7barrierj(i32 1)
  br label %end
end:
  ret void
}

; `barrier(float)` is the program's own function.
define spir_kernel void @own_overload(ptr addrspace(1) %p) {
  %value = call i64 @_Z12get_local_idj(i32 0)
  %zero = icmp eq i64 %value, 0
  br i1 %zero, label %wait, label %end
wait:
  call void @_Z7barrierf(float 1.0)
  br label %end
end:
  ret void
}
