// OpenCL C 2.0 with Intel's bfloat16 builtins, for a device that has neither:
//
//   respin compile scale.cl -cl-std=CL2.0 --target-env opencl1.2
//
// scale.ll is what clang 22 makes of this file:
//
//   clang --target=spir64 -cl-std=CL2.0 -O2 -Xclang -disable-llvm-passes -S -emit-llvm scale.cl

// A bfloat16 travels as the bits of a ushort.
ushort __builtin_bf16_mul(ushort, ushort) __attribute__((overloadable));
ushort __builtin_bf16_max(ushort, ushort) __attribute__((overloadable));

static ushort relu(ushort x) { return __builtin_bf16_max(x, (ushort)0); }

kernel void scale(global ushort *values, ushort factor) {
  size_t i = get_global_id(0);
  values[i] = relu(__builtin_bf16_mul(values[i], factor));
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_work_group);
}
