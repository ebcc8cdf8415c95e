void extensions(int i) {
    long double wide; // error: unsupported-opencl-c: `long double`
    i = sizeof L"a"; // error: unsupported-opencl-c: wide strings
    __asm__("" : "=m"(i)); // error: unsupported-opencl-c: no number in a register
    i = __builtin_frame_address(0) != 0; // error: unsupported-opencl-c: `__builtin_frame_address`
    i = __builtin_popcnt(i); // error: unsupported-opencl-c: did you mean `__builtin_popcount`?
    float nan = __builtin_nanf("1"); // error: unsupported-opencl-c: payload
}

typedef struct { int a, b; } Pair;
typedef struct { Pair pair; } Outer;

void initialisers(int i, Pair pair) {
    int counted[3] = {[0 ... 2] = i++}; // error: unsupported-opencl-c: no constant or variable
    Outer outer = {.pair = pair, .pair.a = 5}; // error: unsupported-opencl-c: a part of this value
}

typedef int Lanes __attribute__((mode(V4SI))); // error: unsupported-opencl-c: the mode `V4SI`
enum __attribute__((mode(QI))) small { ONE }; // error: unsupported-opencl-c: `mode` for an enum
constant char huge[65536][65536] = {[0 ... 65535] = {[0 ... 65535] = 1}}; // error: unsupported-opencl-c: so many elements

typedef enum sign Sign;
enum sign { MINUS = -1 }; // error: unsupported-opencl-c: before its definition

void jumps(int i) {
    while (i) {
        for (;; ({ break; })) {} // error: unsupported-opencl-c: the step of a loop
    }
}
