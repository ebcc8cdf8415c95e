//! Profiled runs.

mod causes;
mod commands;
mod listings;
mod reports;

/// `k` inlines `mix`, which inlines `rot`. `wide` is never inlined, and `alone` has no callers.
pub fn program(shift: u32, wide: u32) -> String {
    format!(
        "define internal i32 @rot(i32 %x) {{\n  %r = shl i32 %x, {shift}\n  ret i32 %r\n}}\n\
         define internal i32 @mix(i32 %x) {{\n  %p = alloca i32\n  store i32 %x, ptr %p\n  \
         %v = load i32, ptr %p\n  %r = call i32 @rot(i32 %v)\n  %m = xor i32 %r, %x\n  ret i32 %m\n}}\n\
         define i32 @wide(i32 %x) noinline {{\n  %r = mul i32 %x, {wide}\n  ret i32 %r\n}}\n\
         define i32 @k(i32 %x) {{\n  %a = call i32 @mix(i32 %x)\n  %b = call i32 @wide(i32 %a)\n  \
         ret i32 %b\n}}\n\
         define i32 @alone(i32 %x) {{\n  %y = add i32 %x, 0\n  ret i32 %y\n}}\n"
    )
}
