// ARGS: -cl-std=CL2.0
atomic_int shared = ATOMIC_VAR_INIT(1);
void own(void) { atomic_int count = 1; } // error: invalid-opencl-c: use `atomic_init`
