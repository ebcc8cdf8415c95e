void extensions(void) {
    [[maybe_unused]] int spare; // error: unsupported-opencl-c: attributes in `[[`
    int wide = L'a'; // error: unsupported-opencl-c: wide characters
    __asm__(""); // error: unsupported-opencl-c: `__asm__`
}
