kernel void align(global uint *out) {
    *out = amd_bitalign(*out, *out, 8u); // error: invalid-opencl-c: name a `--device` that has it
}
