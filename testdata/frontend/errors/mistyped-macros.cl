#define LENGTH 4
#define REAL4 float4
constant int table[LENGHT] = {1}; // error: invalid-opencl-c: did you mean `LENGTH`?

kernel void fence(global int *out) {
    barrier(CLK_LOCAL_MEM_FENSE); // error: invalid-opencl-c: did you mean `CLK_LOCAL_MEM_FENCE`?
    RAEL4 sum = 0; // error: invalid-opencl-c: did you mean `REAL4`?
}

kernel void defines(global int *out) {
#define OFFSET 3
    *out = OFSET; // error: invalid-opencl-c: did you mean `OFFSET`?
}
