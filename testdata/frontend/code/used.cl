// CHECK: @llvm.compiler.used = appending {{.*}}@helper, ptr @shared, ptr @__clang_ocl_kern_imp_shared]
// CHECK: define internal spir_func void @helper(
// CHECK: define spir_func void @__clang_ocl_kern_imp_shared(
__attribute__((used)) static void helper(void) {}
__attribute__((used)) kernel void shared(global int *out) { *out = 1; }
