enum mode { FAST };
extern constant int shared;
static constant int shared = 1; // error: invalid-opencl-c: `static` in both places
__attribute__((reqd_work_group_size(1, 1, 1))) constant int size = 1; // error: invalid-opencl-c: only a function
constant int offset = __builtin_offsetof(int4, xx); // error: invalid-opencl-c: no constant

void mistakes(int i) {
    enum mdoe mode; // error: invalid-opencl-c: `enum mdoe` is not defined
    i = sizeof(void); // error: invalid-opencl-c: cannot be applied to `void`
    i = _Generic(i, int: 1, int: 2); // error: invalid-opencl-c: such a choice already
    (image2d_t){}; // error: invalid-opencl-c: a literal in braces cannot be
    struct { struct {} empty; int b; } hollow = {1}; // error: invalid-opencl-c: has no members
    __asm__("%1" : "=r"(i)); // error: invalid-opencl-c: names no operand
    goto inside; // error: invalid-opencl-c: into a statement expression
    ({ inside: i++; });
    switch (i) { ({ case 1: i++; }); } // error: invalid-opencl-c: in no `switch`
#pragma OPENCL FP_CONTRACT OFF // error: invalid-opencl-c: at the start of a block
}
