// ARGS: -- -ffp-contract=off
#pragma OPENCL FP_CONTRACT ON
// CHECK-LABEL: @fused(
// CHECK: fmuladd
float fused(float a, float b) { return a * b + a; }

#pragma OPENCL FP_CONTRACT DEFAULT
// CHECK-LABEL: @separate(
// CHECK: fmul float
float separate(float a, float b) { return a * b + a; }
