// CHECK-LABEL: @operands(
// CHECK: call { i32, float } asm "add $0 ${1:w} $2 $$ %", "=&r,=rw,rw,1,~{memory}"(i32 7, float
// CHECK: call void asm sideeffect "wait %0", ""()
float operands(float x, global int *out) {
    __asm__("add %0 %w1 %[step] $ %%" : "=&r"(*out), "+rw"(x) : [step] "rw"(7) : "memory");
    __asm__("wait %0");
    return x;
}

// CHECK-LABEL: @caller(
// CHECK: call spir_func void @other_name()
void renamed(void) __asm__("other_name");
void caller(void) { renamed(); }
