//! Itanium names, as clang gives them to OpenCL's overloaded functions.

/// The name and the parameter codes of `_Z<length><name><parameters>`. The length alone decides
/// where the name ends.
#[inline]
pub fn split_mangled(symbol: &str) -> Option<(&str, &str)> {
    let rest = symbol.strip_prefix("_Z")?;
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let (length, rest) = rest.split_at(digits);
    rest.split_at_checked(length.parse().ok().filter(|_| !length.starts_with('0'))?)
}

/// The name that the source used: `fract` for `_Z5fractfPf`. A symbol that is not mangled, or not
/// as a free function, is returned whole.
#[inline]
pub fn base_name(symbol: &str) -> &str {
    split_mangled(symbol).map_or(symbol, |(name, _)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_length_decides_the_name() {
        assert_eq!(split_mangled("_Z18__builtin_bf16_addft"), Some(("__builtin_bf16_add", "ft")));
        assert_eq!(base_name("_Z19__builtin_bf16_addftt"), "__builtin_bf16_addf");
    }

    #[test]
    fn other_symbols_stay_whole() {
        for symbol in
            ["printf", "_Z", "_Z9short", "_Z03abc", "_ZN1a1bEv", "_Z99999999999999999999x"]
        {
            assert_eq!(base_name(symbol), symbol);
        }
    }
}
