void late(global int *out);
kernel void early(global int *out) { late(out); }
kernel void late(global int *out) { *out = 1; } // error: invalid-opencl-c: lacks `kernel`

int hidden(void) {
    extern int scale(int);
    return scale(1);
}
float scale(float x) { return x; } // error: invalid-opencl-c: declares it with other types
