//! The values that builtins fold to, against the specification's definitions in Rust's arithmetic.

use respin::internal::builtins::{self, Element, Param};
use respin::internal::ir::{Const, ConstKind, Symbol, Type, low_bits};

use Element::*;

/// A call of scalars, each given by its type and its bits.
fn fold(name: &str, result: Element, arguments: &[(Element, u64)]) -> Option<u64> {
    let params: Vec<Param> = arguments.iter().map(|&(element, _)| element.into()).collect();
    let constants: Vec<Const> = arguments.iter().map(|&(ty, bits)| scalar(ty, bits)).collect();
    match fold_constants(&builtins::mangle(name, &params), result.ty(), &constants)?.kind {
        ConstKind::Int(bits) | ConstKind::Float(bits) => Some(bits),
        other => panic!("{name} gives {other:?}"),
    }
}

fn fold_constants(symbol: &str, result: Type, arguments: &[Const]) -> Option<Const> {
    let builtin = Symbol::new(symbol).builtin().expect(symbol);
    builtin.fold(result, &arguments.iter().collect::<Vec<_>>())
}

fn scalar(element: Element, bits: u64) -> Const {
    let ty = element.ty();
    if element.is_float() { Const::float(ty, bits) } else { Const::int(ty, bits as i64) }
}

fn ints(lanes: &[i64]) -> Const {
    let members = lanes.iter().map(|&lane| Const::int(Type::I32, lane)).collect();
    Const::aggregate(Type::vector(Type::I32, lanes.len() as u32), members)
}

fn floats(lanes: &[f32]) -> Const {
    let members = lanes.iter().map(|lane| scalar(Float, lane.to_bits().into())).collect();
    Const::aggregate(Type::vector(Type::FLOAT, lanes.len() as u32), members)
}

macro_rules! check_integers {
    ($element:expr, $unsigned:expr, $int:ty, $wide:ty) => {{
        let (min, max) = (<$int>::MIN, <$int>::MAX);
        let values = [0, 1, 2, 7, !0, !1, min, min + 1, max, max - 1, max / 3];
        let bits = |value: $int| value as u64 & low_bits(<$int>::BITS);
        let check = |name: &str, result, arguments: &[$int], expected: Option<$int>| {
            let typed: Vec<_> = arguments.iter().map(|&it| ($element, bits(it))).collect();
            assert_eq!(fold(name, result, &typed), expected.map(bits), "{name}{arguments:?}");
        };
        let same =
            |name, arguments: &[$int], expected| check(name, $element, arguments, Some(expected));
        for x in values {
            check("abs", $unsigned, &[x], Some(x.abs_diff(0) as $int));
            same("clz", &[x], x.leading_zeros() as $int);
            same("ctz", &[x], x.trailing_zeros() as $int);
            same("popcount", &[x], x.count_ones() as $int);
            same("bit_reverse", &[x], x.reverse_bits());
            for y in values {
                let (wide_x, wide_y) = (x as $wide, y as $wide);
                let high = ((wide_x * wide_y) >> <$int>::BITS) as $int;
                check("abs_diff", $unsigned, &[x, y], Some(x.abs_diff(y) as $int));
                same("add_sat", &[x, y], x.saturating_add(y));
                same("sub_sat", &[x, y], x.saturating_sub(y));
                same("hadd", &[x, y], (x >> 1) + (y >> 1) + (x & y & 1));
                same("rhadd", &[x, y], (x >> 1) + (y >> 1) + ((x | y) & 1));
                same("mul_hi", &[x, y], high);
                same("rotate", &[x, y], x.rotate_left(y as u32));
                same("min", &[x, y], x.min(y));
                same("max", &[x, y], x.max(y));
                for z in [0, 7, min, max] {
                    let sum = (wide_x * wide_y + z as $wide).clamp(min as $wide, max as $wide);
                    same("mad_sat", &[x, y, z], sum as $int);
                    same("mad_hi", &[x, y, z], high.wrapping_add(z));
                    same("bitselect", &[x, y, z], x ^ ((x ^ y) & z));
                    same("select", &[x, y, z], if z != 0 { y } else { x });
                    check("clamp", $element, &[x, y, z], (y <= z).then(|| x.clamp(y, z)));
                }
            }
        }
    }};
}

#[test]
fn integer_functions() {
    check_integers!(Char, UChar, i8, i16);
    check_integers!(UShort, UShort, u16, u32);
    check_integers!(Int, UInt, i32, i64);
    check_integers!(Long, ULong, i64, i128);
    check_integers!(ULong, ULong, u64, u128);
    assert_eq!(fold("upsample", Short, &[(Char, 0x80), (UChar, 0xff)]), Some(0x80ff));
    let minus_two = u64::from(-2i32 as u32);
    assert_eq!(fold("mad24", Int, &[(Int, minus_two), (Int, 3), (Int, 7)]), Some(1));
    assert_eq!(fold("mul24", UInt, &[(UInt, 0xff_ffff); 2]), Some(0xfe00_0001));
    assert_eq!(fold("mul24", Int, &[(Int, 0x80_0000), (Int, 1)]), None);
    let field =
        |name, offset, count| fold(name, Int, &[(Int, 0xa5), (UInt, offset), (UInt, count)]);
    assert_eq!(field("bitfield_extract_signed", 4, 4), Some(0xffff_fffa));
    assert_eq!(field("bitfield_extract_unsigned", 4, 4), Some(0xa));
    assert_eq!(field("bitfield_extract_unsigned", 30, 4), None);
    let insertion = [(Int, 0xfff), (Int, 0x15), (UInt, 4), (UInt, 4)];
    assert_eq!(fold("bitfield_insert", Int, &insertion), Some(0xf5f));
}

macro_rules! check_floats {
    ($element:expr, $float:ty) => {{
        let tiny = <$float>::from_bits(1);
        let sizes: [$float; 10] =
            [0.0, tiny, <$float>::MIN_POSITIVE, 0.5, 1.0, 1.5, 2.5, 1e9, <$float>::MAX, 1.0 / 0.0];
        let values: Vec<$float> = sizes.iter().flat_map(|&it| [it, -it]).collect();
        let call = |name, result, arguments: &[$float]| {
            let typed: Vec<_> =
                arguments.iter().map(|it| ($element, it.to_bits().into())).collect();
            fold(name, result, &typed)
        };
        let number = |name, arguments: &[$float], expected: $float| {
            let expected = (!expected.is_nan()).then(|| expected.to_bits().into());
            assert_eq!(call(name, $element, arguments), expected, "{name}{arguments:?}");
        };
        let truth = |name, arguments: &[$float], expected: bool| {
            assert_eq!(call(name, Int, arguments), Some(expected.into()), "{name}{arguments:?}");
        };
        for &x in &values {
            number("fabs", &[x], x.abs());
            number("floor", &[x], x.floor());
            number("ceil", &[x], x.ceil());
            number("trunc", &[x], x.trunc());
            number("round", &[x], x.round());
            number("rint", &[x], x.round_ties_even());
            number("sign", &[x], if x == 0.0 { x } else { x.signum() });
            number("fmax", &[<$float>::NAN, x], x);
            number("fmin", &[x, <$float>::NAN], x);
            number("min", &[x, <$float>::NAN], <$float>::NAN);
            for &y in &values {
                let (lesser, greater) = (if y < x { y } else { x }, if x < y { y } else { x });
                let by_size = |if_less, if_greater, if_equal| match () {
                    () if x.abs() < y.abs() => if_less,
                    () if x.abs() > y.abs() => if_greater,
                    () => if_equal,
                };
                number("fmin", &[x, y], lesser);
                number("max", &[x, y], greater);
                number("minmag", &[x, y], by_size(x, y, lesser));
                number("maxmag", &[x, y], by_size(y, x, greater));
                number("copysign", &[x, y], x.copysign(y));
                number("fdim", &[x, y], if x > y { x - y } else { 0.0 });
                number("fmod", &[x, y], x % y);
                number("step", &[x, y], if y < x { 0.0 } else { 1.0 });
                let next = if x < y { x.next_up() } else { x.next_down() };
                number("nextafter", &[x, y], if x == y { y } else { next });
            }
        }
        number("fma", &[0.1, 10.0, -1.0], <$float>::mul_add(0.1, 10.0, -1.0));
        number("remainder", &[5.0, 2.0], 1.0);
        number("remainder", &[7.0, 2.0], -1.0);
        number("remainder", &[-4.0, 2.0], -0.0);
        number("logb", &[0.3], -2.0);
        number("logb", &[-0.0], <$float>::NEG_INFINITY);
        number("sign", &[<$float>::NAN], 0.0);

        let with_nan = || values.iter().copied().chain([<$float>::NAN]);
        for x in with_nan() {
            truth("isfinite", &[x], x.is_finite());
            truth("isinf", &[x], x.is_infinite());
            truth("isnan", &[x], x.is_nan());
            truth("isnormal", &[x], x.is_normal());
            truth("signbit", &[x], x.is_sign_negative());
            for y in with_nan().step_by(4) {
                let is_unordered = x.is_nan() || y.is_nan();
                truth("isequal", &[x, y], x == y);
                truth("isnotequal", &[x, y], x != y);
                truth("isgreater", &[x, y], x > y);
                truth("isgreaterequal", &[x, y], x >= y);
                truth("isless", &[x, y], x < y);
                truth("islessequal", &[x, y], x <= y);
                truth("islessgreater", &[x, y], x != y && !is_unordered);
                truth("isordered", &[x, y], !is_unordered);
                truth("isunordered", &[x, y], is_unordered);
            }
        }
    }};
}

fn float(value: f32) -> (Element, u64) {
    (Float, value.to_bits().into())
}

fn double(value: f64) -> (Element, u64) {
    (Double, value.to_bits())
}

#[test]
fn float_functions() {
    check_floats!(Float, f32);
    check_floats!(Double, f64);
    let scaled = |x, by: i32| fold("ldexp", Float, &[float(x), (Int, u64::from(by as u32))]);
    assert_eq!(scaled(3.0, 4), Some(48f32.to_bits().into()));
    // One and a half of the least denormal is a tie, which goes to the even two.
    assert_eq!(scaled(3.0, -150), Some(2));
    assert_eq!(scaled(1.0, i32::MAX), Some(f32::INFINITY.to_bits().into()));
    assert_eq!(scaled(-1.0, i32::MIN), Some(0x8000_0000));
    assert_eq!(fold("ilogb", Int, &[(Float, 1)]), Some(u64::from(-149i32 as u32)));
    assert_eq!(fold("sqrt", Double, &[double(2.0)]), Some(std::f64::consts::SQRT_2.to_bits()));
    assert_eq!(fold("floor", Half, &[(Half, 0x3e00)]), Some(0x3c00));
}

#[test]
fn what_the_device_decides_is_left_to_it() {
    for name in ["sin", "sqrt", "native_recip", "degrees", "length"] {
        assert_eq!(fold(name, Float, &[float(2.0)]), None, "{name}");
    }
    assert_eq!(fold("mad", Float, &[float(2.0); 3]), None);
    assert_eq!(fold("ilogb", Int, &[float(0.0)]), None);
    assert_eq!(fold("convert_int", Int, &[float(3e9)]), None);
    assert_eq!(fold("convert_uint", UInt, &[float(-1.0)]), None);
    assert_eq!(fold("convert_int", Int, &[float(f32::NAN)]), None);
    let undefined = [Const::undef(Type::I32), Const::int(Type::I32, 1)];
    assert_eq!(fold_constants("_Z3minii", Type::I32, &undefined), None);
}

#[test]
fn conversions() {
    let mut rng = fastrand::Rng::with_seed(1);
    let special = [0.0, -0.5, 0.5, 2.5, 255.5, 1e300, -1e300, 1e-45, -1e-300, f64::INFINITY];
    let random = (0..300).map(|_| (rng.f64() - 0.5) * 2f64.powi(rng.i32(-160..140)));
    for x in special.into_iter().chain(random.collect::<Vec<_>>()) {
        let to = |name, result| fold(name, result, &[double(x)]).unwrap();
        // Rust's casts saturate too.
        assert_eq!(to("convert_uchar_sat", UChar) as u8, x as u8, "{x}");
        assert_eq!(to("convert_int_sat_rte", Int) as i32, x.round_ties_even() as i32, "{x}");
        assert_eq!(to("convert_long_sat_rtn", Long) as i64, x.floor() as i64, "{x}");
        assert_eq!(to("convert_ulong_sat_rtp", ULong), x.ceil() as u64, "{x}");

        let nearest = x as f32;
        let above = if f64::from(nearest) < x { nearest.next_up() } else { nearest };
        let below = if f64::from(nearest) > x { nearest.next_down() } else { nearest };
        let inner = if x < 0.0 { above } else { below };
        assert_eq!(to("convert_float", Float), u64::from(nearest.to_bits()), "{x}");
        assert_eq!(to("convert_float_rtp", Float), u64::from(above.to_bits()), "{x}");
        assert_eq!(to("convert_float_rtn", Float), u64::from(below.to_bits()), "{x}");
        assert_eq!(to("convert_float_rtz", Float), u64::from(inner.to_bits()), "{x}");

        let n = rng.u64(..) >> rng.u32(0..64);
        assert_eq!(fold("convert_float", Float, &[(ULong, n)]), Some((n as f32).to_bits().into()));
        assert_eq!(fold("convert_short", Short, &[(ULong, n)]), Some(n & 0xffff));
        assert_eq!(fold("convert_int_sat", Int, &[(ULong, n)]), Some(n.min(0x7fff_ffff)));
    }
    assert_eq!(fold("convert_int_sat", Int, &[float(f32::NAN)]), Some(0));
    assert_eq!(fold("convert_uint", UInt, &[float(-0.5)]), Some(0));
    assert_eq!(fold("convert_ulong", ULong, &[(Char, 0xff)]), Some(u64::MAX));
    assert_eq!(fold("convert_ulong_sat", ULong, &[(Char, 0xff)]), Some(0));
    assert_eq!(fold("convert_half", Half, &[(Int, 65520)]), Some(0x7c00));
    assert_eq!(fold("convert_half_rtz", Half, &[(Int, 1 << 20)]), Some(0x7bff));
}

#[test]
fn vectors() {
    let check = |symbol, arguments: &[Const], expected: Const| {
        assert_eq!(fold_constants(symbol, expected.ty, arguments), Some(expected), "{symbol}");
    };
    let int = |value| Const::int(Type::I32, value);
    check("_Z3minDv2_ii", &[ints(&[1, 9]), int(4)], ints(&[1, 4]));
    check("_Z6islessDv2_fS_", &[floats(&[1.0, 2.0]), floats(&[2.0, 2.0])], ints(&[-1, 0]));
    let choice = [ints(&[1, 2]), ints(&[3, 4]), ints(&[1, -2])];
    check("_Z6selectDv2_iS_S_", &choice, ints(&[1, 4]));
    check("_Z3anyDv2_i", &[ints(&[1, -1])], int(1));
    check("_Z3anyDv2_i", &[ints(&[1, 0])], int(0));
    check("_Z3allDv2_i", &[ints(&[1, -1])], int(0));
    check("_Z3alli", &[int(-4)], int(1));
    check("_Z7shuffleDv4_iDv2_j", &[ints(&[5, 6, 7, 8]), ints(&[3, 5])], ints(&[8, 6]));
    let sources = [ints(&[5, 6]), ints(&[7, 8]), ints(&[3, 4])];
    check("_Z8shuffle2Dv2_iS_Dv2_j", &sources, ints(&[8, 5]));
    check("_Z14convert_float3Dv3_i", &[ints(&[0, 0, 0])], floats(&[0.0; 3]));
    // A CPU's calling convention passes an `int2` as a `double`.
    let packed = [Const::float(Type::DOUBLE, 1), Const::float(Type::DOUBLE, 2)];
    assert_eq!(fold_constants("_Z3minDv2_iS_", Type::DOUBLE, &packed), None);
}
