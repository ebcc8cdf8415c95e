#define LENGTH 4;
void takes(int *value);

void slips(global int *out) {
    int sized[LENGTH]; // error: invalid-opencl-c: expected `]`
    int listed[3] = {1, 2 3}; // error: invalid-opencl-c: expected `,` or `}`
    takes(out); // error: invalid-opencl-c: cannot pass `global int *` as `int *`
}
