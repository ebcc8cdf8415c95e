#if (1, 0) || !(1 ? 0, 2 : 0)
#error A comma gives its right operand.
#endif
// CHECK: @taken =
constant int taken = 1;
