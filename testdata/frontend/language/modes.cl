// ARGS: --passes none
typedef int Byte __attribute__((mode(QI)));
typedef unsigned __attribute__((__mode__(__DI__))) Wide;
typedef double Single __attribute__((mode(SF)));
// CHECK: @facts = {{.*}} [i32 1, i32 1, i32 8, i32 0, i32 4]
constant int facts[] = {sizeof(Byte), (Byte)255 < 0, sizeof(Wide), (Wide)-1 < 0, sizeof(Single)};
