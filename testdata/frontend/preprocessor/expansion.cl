// ARGS: -O0
#define QUOTE(...) #__VA_ARGS__
#define SHOW(name, ...) constant char name[] = QUOTE(__VA_ARGS__);
#define JOIN(a, b) a ## b
#define SAME(x) x
#define NOTHING

// A macro is not expanded within itself, nor later where it was met there.
#define ping 1 + pong
#define pong 2 * ping
// CHECK: @cycle = {{.*}} c"1 + 2 * ping, 2 * 1 + pong\00"
SHOW(cycle, SAME(SAME(ping)), pong)

// An expansion takes its arguments from what follows it.
#define ALIAS SAME
#define again(x) x again
// CHECK: @rescan = {{.*}} c"3 SAME 1 again(2)\00"
SHOW(rescan, ALIAS(3) ALIAS again(1)(2))

// The operands of `##` are not expanded, and may be empty.
#define TRIPLE(a, b, c) a ## b ## c
// CHECK: @paste = {{.*}} c"pings 13 3 <<= [] 1e+5 4\00"
SHOW(paste, JOIN(ping, s) TRIPLE(1, , 3) TRIPLE(, , 3) JOIN(<<, =) [JOIN(, )] TRIPLE(1e, +, 5) JOIN(SA, ME)(4))

// CHECK: @quoted = {{.*}} c"a \22b\5Cn\22 '\5C\5C' c\00"
constant char quoted[] = QUOTE(  a   "b\n"/**/'\\'
  c );

// CHECK: @comma = {{.*}} c"f(0) f(0,) f(0, 1, 2)\00"
#define GNU(first, rest...) f(first,## rest)
SHOW(comma, GNU(0) GNU(0,) GNU(0, 1, 2))

// CHECK: @option = {{.*}} c"f([0]) f([0]) f([0],(1)) a ab\00"
#define OPTION(first, ...) f([first]__VA_OPT__(,(__VA_ARGS__)))
#define SUFFIX(...) a ## __VA_OPT__(b)
SHOW(option, OPTION(0) OPTION(0, NOTHING) OPTION(0, 1) SUFFIX() SUFFIX(1))

// CHECK: @special = {{.*}} c"0 1 100 \22other.cl\22\00"
#line 100 "other.cl"
SHOW(special, __COUNTER__ __COUNTER__ __LINE__ __FILE__)

// CHECK: @spelling = {{.*}} c"[] 5\00"
%:define FI\
VE 5
SHOW(spelling, ??(??) FIVE)

// CHECK: @spaces = {{.*}} c"a +b\00"
SHOW(spaces, a NOTHING+b)

// An empty argument leaves its space to what follows it.
// CHECK: @emptied = {{.*}} c"[ +y] [ y] [y] [x]\00"
#define APART(a, b) [ a+b]
#define JOINED(a, b) [ a##b]
#define TIGHT(a, b) [a ## b]
SHOW(emptied, APART(,y) JOINED(,y) TIGHT(,y) TIGHT(x,))
