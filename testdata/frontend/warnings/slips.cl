#define NOTHING(x)
#define WIDTH 2

int conditions(int a, int b) {
    if (a = b) a++; // warning: opencl-c-warning: this condition assigns
    if ((a = b)) a++;
    if (a & b == 1) a++; // warning: opencl-c-warning: the comparison binds more tightly
    if (a == 1 | b == 2 | a == 3) a++;
    if (a); // warning: opencl-c-warning: is the whole body
    if (a) NOTHING(b);
    for (; a < b; a++); {} // warning: opencl-c-warning: is the whole body
    a == b; // warning: opencl-c-warning: this comparison is not used
    a + 1; // warning: opencl-c-warning: this value is not used
    (void)a;
    return ({ a + 1; }) << b + 1; // warning: opencl-c-warning: `+` binds more tightly
}

int bounds(global uint *data) {
    int row[WIDTH] = {0}, *end = &row[WIDTH];
    if (WIDTH > 2) row[2] = sizeof row[3];
    global int *signs = data; // warning: opencl-c-warning: different signs
    return row[2]; // warning: opencl-c-warning: the index 2 is outside this array of length 2
}

void formats(float4 v, char c) {
    printf("%5.2v4hlf %c %s %lu 100%%\n", v, c, "text", get_global_id(0));
    printf("%d", v.x); // warning: opencl-c-warning: `%d` does not print `float`
    printf("%v2hlf", v); // warning: opencl-c-warning: `%v2hlf` does not print `float4`
    printf("%d", 1L); // warning: opencl-c-warning: `%d` does not print `long`
    printf("%d %x", 1); // warning: opencl-c-warning: there is no argument for `%x`
    printf("%d", 1, 2); // warning: opencl-c-warning: does not print this
}
