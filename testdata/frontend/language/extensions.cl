typedef union { int whole; float real; } Either;
// Neither of these needs the pragma for `half`.
typedef struct { half scale; half4 values; } Stored;

// CHECK: @deduced(
// CHECK: store i32 7,
kernel void deduced(__attribute__((address_space(1))) int *out) {
    __auto_type either = (Either)4;
    *out = either.whole + __builtin_isnan(NAN) + __builtin_isinf(-INFINITY) +
           __builtin_isfinite(1.0f) + __builtin_isfinite(NAN);
}
