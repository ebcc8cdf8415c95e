// A brace too many or too few gives one message.

void ends_early(global int *out) {
    *out = 1; }
    int sum = *out; // error: invalid-opencl-c: a `}` be too many
    if (sum) *out = 2;
    return;
}

void ends_late(global int *out) {
    if (*out) {
        *out = 1;
}

void second(void) {} // error: invalid-opencl-c: a `}` may be missing
void third(void) {}
