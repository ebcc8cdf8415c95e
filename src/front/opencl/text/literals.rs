//! The values of numbers, characters and strings. Each error is a message without its place.

use rustc_apfloat::ieee::Half;
use rustc_apfloat::{Float, Round};

pub enum Number<'a> {
    Integer(Integer),
    /// The digits, without the suffix.
    Float(&'a str, Option<Precision>),
}

pub struct Integer {
    pub value: u128,
    pub is_decimal: bool,
    pub is_unsigned: bool,
    /// How often the suffix says `l`.
    pub longs: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    Half,
    Single,
    Double,
}

pub fn number(bytes: &[u8]) -> Result<Number<'_>, String> {
    let text = str::from_utf8(bytes).expect("the lexer takes only ASCII for a number");
    let (radix, digits) = match bytes {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    let is_digit =
        |byte: &u8| if radix == 16 { byte.is_ascii_hexdigit() } else { byte.is_ascii_digit() };
    let (digits, suffix) = digits.split_at(digits.bytes().take_while(is_digit).count());
    match (radix, suffix.bytes().next()) {
        (8 | 10, Some(b'.' | b'e' | b'E')) | (16, Some(b'.' | b'p' | b'P')) => {
            return float(text, radix == 16);
        }
        _ => {}
    }
    let (is_unsigned, longs) =
        match suffix.strip_prefix(['u', 'U']).or(suffix.strip_suffix(['u', 'U'])) {
            Some(rest) => (true, rest),
            None => (false, suffix),
        };
    let longs = match longs {
        _ if digits.is_empty() => return Err(format!("`{text}` has no digits")),
        "" => 0,
        "l" | "L" => 1,
        "ll" | "LL" => 2,
        _ => return Err(format!("`{suffix}` is no suffix of an integer")),
    };
    let value = u128::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        std::num::IntErrorKind::InvalidDigit => {
            format!("`{text}` has a digit that base {radix} lacks")
        }
        _ => "this integer is too large for any type".into(),
    })?;
    Ok(Number::Integer(Integer { value, is_decimal: radix == 10, is_unsigned, longs }))
}

fn float(text: &str, is_hex: bool) -> Result<Number<'_>, String> {
    let bytes = text.as_bytes();
    let skip = |at: usize, test: fn(&u8) -> bool| {
        at + bytes[at..].iter().take_while(|it| test(it)).count()
    };
    let (start, is_digit, markers): (_, fn(&u8) -> bool, _) = match is_hex {
        true => (2, u8::is_ascii_hexdigit, b"pP"),
        false => (0, u8::is_ascii_digit, b"eE"),
    };
    let mut end = skip(start, is_digit);
    if bytes.get(end) == Some(&b'.') {
        end = skip(end + 1, is_digit);
    }
    if !bytes[start..end].iter().any(is_digit) {
        return Err(format!("`{text}` has no digits"));
    }
    if bytes.get(end).is_some_and(|byte| markers.contains(byte)) {
        let exponent = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
        end = skip(exponent, u8::is_ascii_digit);
        if end == exponent {
            return Err(format!("the exponent of `{text}` has no digits"));
        }
    } else if is_hex {
        return Err(format!("`{text}` needs an exponent, as a hexadecimal float"));
    }
    let precision = match &text[end..] {
        "" => None,
        "f" | "F" => Some(Precision::Single),
        "h" | "H" | "f16" | "F16" => Some(Precision::Half),
        "l" | "L" => Some(Precision::Double),
        suffix => return Err(format!("`{suffix}` is no suffix of a float")),
    };
    Ok(Number::Float(&text[..end], precision))
}

/// The bits of the nearest value to the digits of a [`Number::Float`].
pub fn float_bits(digits: &str, precision: Precision) -> u64 {
    fn nearest<F: Float>(digits: &str) -> u64 {
        let parsed = F::from_str_r(digits, Round::NearestTiesToEven);
        parsed.map_or(0, |parsed| parsed.value.to_bits() as u64)
    }
    // The standard library is much quicker, but reads only decimals.
    match precision {
        Precision::Half => nearest::<Half>(digits),
        Precision::Single => match digits.parse::<f32>() {
            Ok(value) => value.to_bits().into(),
            Err(_) => nearest::<rustc_apfloat::ieee::Single>(digits),
        },
        Precision::Double => match digits.parse::<f64>() {
            Ok(value) => value.to_bits(),
            Err(_) => nearest::<rustc_apfloat::ieee::Double>(digits),
        },
    }
}

/// The value of a character constant, with its quotation marks. `char` is signed.
pub fn character(literal: &[u8]) -> Result<i32, String> {
    match unescaped(literal)?[..] {
        [] => Err("a character constant cannot be empty".into()),
        [byte] => Ok((byte as i8).into()),
        ref several => Ok(several.iter().fold(0, |high, &byte| high << 8 | i32::from(byte))),
    }
}

/// The bytes between the quotation marks of a literal.
pub fn unescaped(literal: &[u8]) -> Result<Vec<u8>, String> {
    let mut rest = &literal[1..literal.len() - 1];
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some((&first, after)) = rest.split_first() {
        rest = after;
        if first == b'\\' {
            rest = escape(rest, &mut bytes)?;
        } else {
            bytes.push(first);
        }
    }
    Ok(bytes)
}

/// Reads what follows a backslash, and returns the rest.
fn escape<'a>(text: &'a [u8], bytes: &mut Vec<u8>) -> Result<&'a [u8], String> {
    let digits = |text: &'a [u8], radix: u32, most: usize| {
        let values = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        let count = values.clone().count();
        let value =
            values.fold(0u32, |high, digit| high.saturating_mul(radix).saturating_add(digit));
        (value, count, &text[count..])
    };
    let (value, count, rest) = match text {
        [b'0'..=b'7', ..] => digits(text, 8, 3),
        [b'x', rest @ ..] => digits(rest, 16, usize::MAX),
        [letter @ (b'u' | b'U'), rest @ ..] => {
            let wanted = if *letter == b'u' { 4 } else { 8 };
            let (value, count, rest) = digits(rest, 16, wanted);
            let character = char::from_u32(value).filter(|_| count == wanted);
            let character = character.ok_or("this is no universal character name")?;
            bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
            return Ok(rest);
        }
        [letter, rest @ ..] => {
            let index = b"abefnrtv".iter().position(|known| known == letter);
            (index.map_or(*letter, |index| b"\x07\x08\x1b\x0c\n\r\t\x0b"[index]).into(), 1, rest)
        }
        [] => (b'\\'.into(), 1, text),
    };
    match u8::try_from(value) {
        _ if count == 0 => return Err("`\\x` needs digits".into()),
        Ok(byte) => bytes.push(byte),
        Err(_) => return Err("this escape is too large for a `char`".into()),
    }
    Ok(rest)
}
