// A mistyped keyword is taken for the right one, so that nothing follows from it.

typedef strcut { int a; } First; // error: invalid-opencl-c: did you mean `struct`?
typdef struct { int b; } Second; // error: invalid-opencl-c: did you mean `typedef`?

kernle void sum(First first, Second second, global int *out) { // error: invalid-opencl-c: did you mean `kernel`?
    local int total;
    *out = total = first.a + second.b;
}

kernel void clear(globl int *out) { *out = 0; } // error: invalid-opencl-c: did you mean `global`?

int misspelt(void) { return get_gloabl_id(0); } // error: invalid-opencl-c: did you mean `get_global_id`?

int branches(int x) {
    if (x) x = ; // error: invalid-opencl-c: expected an expression
    else x = 2;
    return x;
}
