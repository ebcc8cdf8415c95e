// C that makes clang use the rarer parts of LLVM's language. It needs no header.

#define TWICE(x) ((x) + (x))
#define LIMIT 7

struct __attribute__((packed)) packed { char a; int b : 3; long long c; };
struct large { double values[9]; struct large *next; union { int i; float f; }; };
struct flexible { int count; short items[]; };
enum wide { LOW = -1, HIGH = 0x7fffffff };
typedef float float4 __attribute__((ext_vector_type(4)));

int tentative, table[40] = {[3] = 1, [5] = LIMIT};
static const char *const names[] = {"a\n\"b\"\\", "\xff;", ""};
int *inside = &table[5];
long long distance = (long long)sizeof(struct large);
struct packed packed = {1, -2, 3};
long double extended = 1.1L;
double special[] = {__builtin_inf(), -0.0, __builtin_nan("5"), 1e-320, 0.1f};
_Thread_local int per_thread = 4;
extern int maybe __attribute__((weak));
__attribute__((used, aligned(64), visibility("hidden"))) char kept[3];
__attribute__((annotate("note"))) int annotated;
int renamed __asm__("with space");
_Atomic int counter;
_Atomic float total;
#ifdef __SIZEOF_INT128__
unsigned __int128 huge = (unsigned __int128)1 << 127;
#endif

int print(const char *, ...);
void release(int *);
void *allocate(unsigned, unsigned) __attribute__((malloc, alloc_size(1, 2), returns_nonnull));
int again(void *) __attribute__((returns_twice));
int unprototyped();

#ifdef __ELF__
__asm__(".globl marker\nmarker:");
extern int other_table[40] __attribute__((alias("table")));
__attribute__((section(".mine"))) int placed = 1;
#endif

#if defined(__x86_64__) && defined(__ELF__)
__float128 quad = 1.5;
static void *resolve(void) { return (void *)print; }
int chosen(void) __attribute__((ifunc("resolve")));

int assembly(int x) {
  int y;
  __asm__ volatile("add %2, %0" : "=r"(y), "+m"(tentative) : "0"(x) : "cc", "memory");
  __asm__ goto("jz %l0" : : : : out);
  return y;
out:
  return 0;
}
#endif

__attribute__((constructor(200), cold)) static void start(void) { tentative = TWICE(LIMIT); }

int interpret(const unsigned char *code) {
  static void *const labels[] = {&&add, &&stop};
  int sum = 0;
add:
  sum++;
  goto *labels[*code++ & 1];
stop:
  return sum;
}

int sum(int count, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, count);
  int values[count], result __attribute__((cleanup(release))) = 0;
#pragma clang loop unroll_count(2) vectorize(enable)
  for (int i = 0; i < count; i++)
    result += values[i] = __builtin_va_arg(list, int);
  __builtin_va_end(list);
  return result + values[0];
}

int atomics(int *plain) {
  int expected = counter;
  total += 1.0f;
  __atomic_thread_fence(__ATOMIC_ACQ_REL);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  __atomic_fetch_nand(plain, 3, __ATOMIC_RELEASE);
  return __c11_atomic_compare_exchange_weak(&counter, &expected, 2, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

struct large by_value(struct large value, struct flexible *restrict list, enum wide which) {
  switch (which) {
  case 1 ... 4: value.i = list->items[which]; break;
  case LOW: __builtin_unreachable();
  default: value = (struct large){.next = allocate(2, 3)};
  }
  return value;
}

float vectors(float4 *data, _Complex float z, int n) {
  for (int i = 0; i < n; i++)
    data[i] = data[i].wzyx * 2.0f + __builtin_shufflevector(data[0], data[1], 0, 4, -1, 7);
  return __builtin_fabsf(__real__(z * z)) + __builtin_isnan(data->x);
}

int builtins(int x, void *p) {
  int result;
  __builtin_assume(x > 0);
  __builtin_prefetch(__builtin_assume_aligned(p, 16));
  if (__builtin_expect(__builtin_mul_overflow(x, x, &result), 0) || again(p))
    __builtin_trap();
  print(names[x], &maybe, per_thread, __builtin_object_size(p, 0), __builtin_alloca(x));
  return result + __builtin_clz(x) + __builtin_bswap32(x) + __builtin_constant_p(x) + unprototyped(x);
}

int reduce(const int *restrict a, int *b, int n) {
  int result = 0;
  for (int i = 0; i < n; i++)
    result += b[i] = a[i] > 0 ? a[i] * 3 : b[i];
  return result;
}
