//! Random OpenCL C kernels that always end, and have no undefined behaviour and no race.
//!
//! Every function declares the same variables, so that any statement fits anywhere. A `#` in a
//! template stands for a random expression, and a `$` for a random place to assign to.

use fastrand::Rng;

const PRELUDE: &str = "
typedef struct { uchar tag; uint x; ushort h[3]; uint y[2]; } S;
typedef struct { S inner; uint2 pair; ulong wide; } T;
typedef union { uint4 v; uint w[4]; ushort h[8]; uchar b[16]; ulong l[2]; ushort4 q[2]; } U;
constant uint table[8] = {3, 1, 4, 1, 5, 9, 2, 0x80000006};
";
const LOCALS: &str = "
uint b = in[1], c = 7, fuel = 5, i0 = 0, i1 = 0, i2 = 0, list[8] = {1, 2, a}, few[2] = {a, b};
uint4 v = (uint4)(a, 1, b, 2); uint3 z = (uint3)(b); uchar4 w = as_uchar4(a);
T t = {s, (uint2)(a, 5), 9}; U u; u.v = v;
global uint *h = g + (in[2] & 3);
";
const DIGEST: &str = "a + 3 * b + 5 * c + s.x + s.tag + 7 * s.h[1] + s.y[1] + t.inner.x + t.pair.y \
    + (uint)(t.wide >> 9) + v.x + 9 * v.w + z.z + w.y + u.w[1] + u.b[9] + list[2] + few[1] + *p";

const PLACES: &str = "a;b;c;a;b;c;s.x;s.tag;s.h[1];s.y[1];t.inner.x;t.inner.h[2];t.inner.y[0];\
    t.pair.y;t.wide;v.x;v.w;z.y;z.z;w.y;w.w;u.w[1];u.h[3];u.b[9];u.l[0];u.v.z;list[2];list[5];\
    few[0];few[1];list[i0 & 7];list[(i0 + i1) & 7];few[i1 & 1];*p;*p;g[0];g[1];g[2];h[0];h[1];\
    g[i0 & 7];((global uchar *)g)[5]";
/// Each keeps its variable in memory, so a function has only some.
const RARE_PLACES: &[&str] =
    &["list[c & 7]", "u.b[a & 15]", "s.y[b & 1]", "*(volatile global uint *)h", "((uchar *)p)[1]"];
const VALUES: &str = "0u;1u;2u;3u;8u;255u;0x80000000u;~0u;i0;i1;i2;in[3];in[i0 & 7];table[2];\
    table[i1 & 7];as_uint(w)";
const OPERATIONS: &str = "# + #;# - #;# * #;# ^ #;# & #;# | #;# << #;# >> #;# / (# | 1);\
    # % (# | 1);(int)# >> (# & 31);(char)#;(short)#;(ushort)#;# < #;(int)# <= (int)#;# == #;!#;\
    # && #;# || #;# & 1 ? # : #;v[# & 3];table[# & 7];((ulong)# * #) >> 32";
const CONDITIONS: &str = "# & 1;# & 4;# < #;(int)# < 0;(# & 3) == 1;# & 1 && # & 2;# & 2 || # > #;\
    i0 == 1;i1 < 2;i0 & 1;a & 1;c == 7;in[0] & 8";
const STATEMENTS: &[&str] = &[
    "$ = #;",
    "$ += #;",
    "$ ^= #;",
    "v = v.wzyx + (uint4)(#, 1, #, 2);",
    "v.xz = t.pair * #;",
    "v.hi = v.lo ^ z.zx;",
    "v = v > (uint4)(#) ? v.yyxw : u.v;",
    "z = v.xyw - z.yzx;",
    "w = as_uchar4(#).wxyz + w;",
    "u.v = v;",
    "v ^= u.v;",
    "u.q[1] = u.q[0].wzyx;",
    "t.pair = as_uint2(t.wide + #);",
    "t.inner = s;",
    "s = t.inner;",
    "s = (S){#, #};",
    "{ S old = s; s = t.inner; t.inner = old; }",
    "{ U other = u; other.h[2] = #; u.l[1] = other.l[0]; }",
    "{ uint own[3] = {#, #}; own[i0 % 3] += #; $ = own[0] + own[2]; }",
    "*(global S *)(g + 16) = s;",
    "t.inner = *(global S *)(g + 16);",
    "*(global uint4 *)(g + 12) += v;",
    "__builtin_memset(&s, 1, sizeof s);",
    "__builtin_memcpy(&u.b[2], &few, 6);",
    "__builtin_memmove(&list[1], &list[0], 12);",
    "p = &few[1];",
    "p = # & 1 ? &c : &t.inner.x;",
    "h = g + (# & 3);",
];

struct Generator<'a> {
    random: &'a mut Rng,
    /// How many functions there are to call.
    functions: usize,
    places: Vec<&'static str>,
    statements: Vec<&'static str>,
    /// The labels that `goto` may name, and those of them that are not placed yet.
    labels: Vec<String>,
    unplaced: Vec<String>,
    label_count: usize,
    /// The statement that leaves the region.
    exit: String,
}

pub fn program(random: &mut Rng) -> String {
    let mut generator = Generator {
        random,
        functions: 0,
        places: Vec::new(),
        statements: Vec::new(),
        labels: Vec::new(),
        unplaced: Vec::new(),
        label_count: 0,
        exit: String::new(),
    };
    let functions: String = (0..4).map(|_| generator.function()).collect();
    format!("{PRELUDE}{functions}{}", generator.kernel())
}

impl Generator<'_> {
    fn pick(&mut self, choices: &'static str) -> &'static str {
        self.random.choice(choices.split(';').collect::<Vec<_>>()).unwrap()
    }

    /// A few places and statements for each function, so that they meet often.
    fn choose_vocabulary(&mut self) {
        self.places = (0..10).map(|_| self.pick(PLACES)).collect();
        self.places.extend(self.random.choice(RARE_PLACES).filter(|_| self.random.bool()));
        self.statements = [&STATEMENTS[..3], &STATEMENTS[..3]].concat();
        self.statements.extend((0..5).filter_map(|_| self.random.choice(STATEMENTS)));
    }

    fn function(&mut self) -> String {
        self.choose_vocabulary();
        let attribute = self.pick(";;__attribute__((noinline));__attribute__((always_inline))");
        let (number, body) = (self.functions, self.region());
        self.functions += 1;
        format!(
            "static {attribute} S f{number}(uint a, S s, uint *p, global uint *g, \
             global const uint *restrict in) {{{LOCALS}{body}s.x = {DIGEST};\nreturn s;\n}}\n"
        )
    }

    fn kernel(&mut self) -> String {
        self.choose_vocabulary();
        self.places.push("shared[id]");
        let has_barriers = self.random.bool();
        let mut body = String::new();
        for callee in 0..self.functions {
            let mut phase = self.region() + &self.call(callee);
            if has_barriers {
                // Between two barriers, each work-item has its neighbour's word to itself.
                let barrier = "barrier(CLK_LOCAL_MEM_FENCE);";
                phase += &self.expand(
                    &format!("{barrier} shared[(id + 1) & 3] += a; {barrier} $ += shared[id];\n"),
                    1,
                );
            }
            body += &format!(
                "for (int r = 0; r < {}; r++) {{\n{phase}}}\n",
                self.pick("1;2;(in[0] & 1) + 1")
            );
        }
        format!(
            "kernel void k(global uint *out, global const uint *restrict in, local uint *shared) {{\n\
             uint id = get_local_id(0), a = in[id], first = 1, *p = &first;\n\
             global uint *g = out + 32 * id; S s = {{1, a, {{2, 3, 4}}, {{5, 6}}}};\
             {LOCALS}{body}g[31] = {DIGEST};\n}}\n"
        )
    }

    /// Statements that every work-item leaves at their end.
    fn region(&mut self) -> String {
        let (first, count) = (self.label_count, self.random.usize(..5).saturating_sub(2));
        self.label_count += count + 1;
        self.labels = (first + 1..self.label_count).map(|label| format!("l{label}")).collect();
        (self.unplaced, self.exit) = (self.labels.clone(), format!("goto l{first};"));
        let body = self.block(3, 0);
        let rest: String = self.unplaced.iter().map(|label| format!("{label}:;\n")).collect();
        format!("{rest}{body}l{first}:;\n")
    }

    fn block(&mut self, depth: usize, loops: usize) -> String {
        (0..self.random.usize(1..4)).map(|_| self.statement(depth, loops) + "\n").collect()
    }

    fn call(&mut self, callee: usize) -> String {
        let pointer = self.pick("p;&b;&few[0];&list[3];&s.x");
        let result = self.pick("s;t.inner");
        self.expand(
            &format!(
                "{{ S got = f{callee}(#, s, {pointer}, g, in); {result} = got; c += got.x; }}"
            ),
            1,
        )
    }

    fn statement(&mut self, depth: usize, loops: usize) -> String {
        if self.random.u8(..4) == 0
            && let Some(label) = self.unplaced.pop()
        {
            return format!("{label}:; {}", self.statement(depth, loops));
        }
        let condition = self.pick(CONDITIONS);
        let condition = self.expand(condition, 0);
        let inner = depth.saturating_sub(1);
        match self.random.u8(if depth == 0 { 7 } else { 0 }..16) {
            0 => format!("if ({condition}) {{\n{}}}", self.block(inner, loops)),
            1 => format!(
                "if ({condition}) {{\n{}}} else {{\n{}}}",
                self.block(inner, loops),
                self.block(inner, loops)
            ),
            2..=4 => {
                let (i, body) = (format!("i{loops}"), self.block(inner, loops + 1));
                let bound = self.pick("1;2;3;4;8;(in[4] & 3);(a & 3)");
                let pragma =
                    self.pick(";;;_Pragma(\"unroll\");_Pragma(\"unroll 2\");_Pragma(\"nounroll\")");
                match self.random.bool() {
                    true => format!("{pragma} for ({i} = 0; {i} < {bound}; {i}++) {{\n{body}}}"),
                    false => format!("{i} = 0; {pragma} do {{\n{body}}} while (++{i} < {bound});"),
                }
            }
            5 => {
                let mut text = self.expand("switch (# & 7) {\n", 1);
                for case in ["case 0: case 5:", "case 1:", "default:", "case 2:"] {
                    text += &format!("{case} {}", self.statement(inner, loops));
                    text += if self.random.u8(..3) > 0 { " break;\n" } else { "\n" };
                }
                text + "}"
            }
            6 if self.functions > 0 && loops < 2 => {
                let callee = self.random.usize(..self.functions.min(2));
                self.call(callee)
            }
            7 if loops > 0 => format!("if ({condition}) {};", self.pick("break;continue")),
            8 if !self.labels.is_empty() => {
                let label = self.random.choice(&self.labels).unwrap();
                format!("if (({condition}) && fuel) {{ fuel--; goto {label}; }}")
            }
            9 if self.random.u8(..3) == 0 => format!("if ({condition}) {}", self.exit),
            // It is never taken. The block goes only once a pass has found the statement needless.
            10 if self.random.u8(..3) == 0 => {
                self.expand("if (get_local_id(0) > 99) { $ += 0; __builtin_unreachable(); }", 0)
            }
            _ => {
                let template = *self.random.choice(&self.statements).unwrap();
                self.expand(template, 2)
            }
        }
    }

    fn expand(&mut self, template: &str, depth: usize) -> String {
        let expand = |letter| match letter {
            '$' => self.random.choice(&self.places).unwrap().to_string(),
            '#' => {
                let inner = match self.random.u8(..6) {
                    0..=2 if depth > 0 => self.pick(OPERATIONS),
                    3 => self.pick(VALUES),
                    _ => "$",
                };
                format!("((uint)({}))", self.expand(inner, depth.saturating_sub(1)))
            }
            _ => letter.to_string(),
        };
        template.chars().map(expand).collect()
    }
}
