// Each mistake gives one message, and what it declares can still be used.
typedef struct { int a int b; } Pair; // error: invalid-opencl-c: expected `;`
kernel void space(globl int *out) { *out = 1; } // error: invalid-opencl-c: there is no type `globl`
void comma(int a int b) {} // error: invalid-opencl-c: expected `,` or `)`

void uses(Pair pair) {
    comma(pair.a, pair.b);
    flaot *pointer = 0; // error: invalid-opencl-c: there is no type `flaot`
    cosnt int fixed = 1; // error: invalid-opencl-c: there is no type `cosnt`
    int cast = (ucahr)1; // error: invalid-opencl-c: `ucahr` is not declared
    int first = (2 +, second = 3; // error: invalid-opencl-c: expected an expression
    fro (int i = 0; i < 2; i++) { i++; } // error: invalid-opencl-c: expected an expression
    whiel (cast) { break; } // error: invalid-opencl-c: `whiel` is not declared
    pointer[fixed] = second;
    retrun cast; // error: invalid-opencl-c: there is no type `retrun`
}
