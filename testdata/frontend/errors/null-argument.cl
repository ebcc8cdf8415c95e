// ARGS: -w
// The choice for one call says nothing of another whose argument is null.
float both(float x, void *p) {
    x = fract(x, p);
    return fract(x, (void *)0); // error: invalid-opencl-c: is ambiguous
}
