// C++ that makes clang use the rarer parts of LLVM's language. It needs no header.

namespace outer {
inline namespace inner {
struct Base {
  virtual ~Base();
  virtual int value() const = 0;
  virtual Base *self() { return this; }
  static constexpr long long limit = -5;
  int field = 1;
};
} // namespace inner

struct Left : virtual Base { int value() const override; };
struct Other { virtual int forward(int, ...); };
struct Both : Left, Other {
  ~Both() override;
  Both *self() override;
  int value() const final { return field; }
};
} // namespace outer

using namespace outer;
namespace short_name = outer::inner;

Base::~Base() {}
Both::~Both() {}
Both *Both::self() { return this; }
int Left::value() const { return 2; }

struct Guard {
  Guard(int);
  Guard(const Guard &);
  ~Guard() noexcept(false);
  int bits : 3;
};
enum class Kind : unsigned long long { Last = ~0ull };

template <class T> struct Box { T item; };
template <template <class> class Holder, int *Address, Kind K, class... Rest> struct Nest {
  static inline Holder<int> shared{*Address};
  int count() && { return sizeof...(Rest) + shared.item; }
};

int global;
Guard at_start(1);
thread_local Guard per_thread(2);
int (Base::*method)() const = &Base::value;
int Base::*member = &Base::field;
decltype(nullptr) nothing;

void may_throw(Guard);

inline int once() {
  static Guard guard(global);
  return guard.bits;
}

int handle(Base &base, bool flag) {
  Guard outer_guard(3);
  try {
    Guard inner_guard(once());
    may_throw(inner_guard);
    if (flag)
      throw Both();
  } catch (const Both &both) {
    return both.value();
  } catch (int) {
    throw;
  } catch (...) {
    try { may_throw(per_thread); } catch (float) {}
  }
  return (base.*method)() + base.*member + (dynamic_cast<Other *>(&base) != nullptr);
}

int never_throws(int n) noexcept {
  Both *many = new Both[n];
  auto lambda = [&, n](auto x) { return many[n].value() + x; };
  int result = lambda(1) + Nest<Box, &global, Kind::Last, char, void>().count();
  delete[] many;
  return result;
}

int tail(Base *base) {
  if (base->field) [[likely]]
    return base->self()->value();
  return never_throws(0);
}
