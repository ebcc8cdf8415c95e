; ARGS: --passes igc-wi-func-analysis,igc-device-enqueue-func-analysis,igc-callgraphscc-analysis,igc-add-implicit-args,igc-wi-func-resolution,igc-device-enqueue-func-resolution
define i32 @sub(ptr addrspace(1) %p) {
  %id = call i32 @__builtin_IB_get_object_id(i32 0)
  ret i32 %id
}

define spir_kernel void @k(i32 %n, i1 %c, ptr addrspace(1) %a, ptr addrspace(1) %b) {
  call i32 @__builtin_IB_get_object_id(i32 %n) ; error: implicit-arg-number: must be a constant
  call i32 @__builtin_IB_get_block_simd_size(i32 -1) ; error: implicit-arg-number: must be a constant
  call i32 @sub(ptr addrspace(1) null) ; error: implicit-arg-untraceable: no parameter of `k`
  %either = select i1 %c, ptr addrspace(1) %a, ptr addrspace(1) %b
  call i32 @sub(ptr addrspace(1) %either) ; error: implicit-arg-untraceable: no parameter of `k`
  %variable = alloca ptr addrspace(1)
  store ptr addrspace(1) %a, ptr %variable
  call void @overwrite(ptr %variable)
  %loaded = load ptr addrspace(1), ptr %variable
  call i32 @sub(ptr addrspace(1) %loaded) ; error: implicit-arg-untraceable: no parameter of `k`
  ret void
}

declare i32 @__builtin_IB_get_object_id(i32)
declare i32 @__builtin_IB_get_block_simd_size(i32)
declare void @overwrite(ptr)

!igc.functions = !{!100, !101}
!100 = !{ptr @sub, !{!{!"function_type", i32 2}}}
!101 = !{ptr @k, !{!{!"function_type", i32 0}}}
