//! Itanium names, as clang gives them to OpenCL's overloaded functions.

use super::Element;

/// The name and the parameter codes of `_Z<length><name><parameters>`. The length alone decides
/// where the name ends.
#[inline]
pub fn split_mangled(symbol: &str) -> Option<(&str, &str)> {
    let rest = symbol.strip_prefix("_Z")?;
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let (length, rest) = rest.split_at(digits);
    if length.starts_with('0') {
        return None;
    }
    rest.split_at_checked(length.parse().ok()?)
}

/// The name that the source used: `fract` for `_Z5fractfPf`. A symbol that is not mangled, or not
/// as a free function, is returned whole.
#[inline]
pub fn base_name(symbol: &str) -> &str {
    split_mangled(symbol).map_or(symbol, |(name, _)| name)
}

/// The type of a parameter, as far as OpenCL C's builtins need.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Param<'a> {
    /// By its code: `i`, `m`, `Dh`.
    Scalar(&'a str),
    /// An enum, a struct or an opaque type: `memory_order`, `ocl_event`.
    Named(&'a str),
    Vector(u32, Box<Param<'a>>),
    Atomic(Box<Param<'a>>),
    /// What a pointer points at. The qualifiers are codes: `V` is volatile and `K` is const.
    Qualified {
        space: u32,
        qualifiers: &'a str,
        ty: Box<Param<'a>>,
    },
    /// What a pointer points at, with its length. No builtin has one, and it is never demangled.
    Array(Option<u64>, Box<Param<'a>>),
    /// To a [`Param::Qualified`], or an array of one. `private` has no code, but takes up a back-reference.
    Pointer(Box<Param<'a>>),
}

/// What a pointer parameter points at.
#[derive(Clone, Copy)]
pub struct Pointee<'p, 'a> {
    pub space: u32,
    pub qualifiers: &'a str,
    pub ty: &'p Param<'a>,
}

impl From<Element> for Param<'_> {
    fn from(element: Element) -> Self {
        Param::Scalar(element.code())
    }
}

impl<'a> Param<'a> {
    pub fn pointee(&self) -> Option<Pointee<'_, 'a>> {
        let Param::Pointer(pointee) = self else { return None };
        let Param::Qualified { space, qualifiers, ty } = &**pointee else { return None };
        Some(Pointee { space: *space, qualifiers, ty })
    }

    /// The number that this is, holds or points at.
    pub fn element(&self) -> Option<Element> {
        Element::from_code(self.scalar()?)
    }

    pub fn pointer(space: u32, qualifiers: &'a str, ty: Param<'a>) -> Param<'a> {
        Param::Pointer(Box::new(Param::Qualified { space, qualifiers, ty: Box::new(ty) }))
    }

    /// The code of the scalar that this is, holds or points at.
    pub fn scalar(&self) -> Option<&'a str> {
        match self {
            Param::Scalar(code) => Some(code),
            Param::Named(_) | Param::Array(..) => None,
            Param::Vector(_, ty) | Param::Atomic(ty) | Param::Pointer(ty) => ty.scalar(),
            Param::Qualified { ty, .. } => ty.scalar(),
        }
    }

    /// Moves a pointer to another address space. Other types stay as they are.
    pub fn set_space(&mut self, new: u32) {
        if let Param::Pointer(pointee) = self
            && let Param::Qualified { space, .. } = &mut **pointee
        {
            *space = new;
        }
    }
}

/// The name and the parameters of a mangled symbol.
pub fn demangle(symbol: &str) -> Option<(&str, Vec<Param<'_>>)> {
    /// No builtin comes near this, and it bounds the depth of a type.
    const LONGEST: usize = 256;
    let (name, codes) = split_mangled(symbol)?;
    if codes.len() > LONGEST {
        return None;
    }
    let mut demangler = Demangler { rest: codes, substitutions: Vec::new() };
    let mut params = Vec::new();
    // A lone `v` is an empty list.
    while !matches!(demangler.rest, "" | "v") {
        params.push(demangler.param()?);
    }
    Some((name, params))
}

struct Demangler<'a> {
    rest: &'a str,
    /// What `S_`, `S0_` and so on refer to: each type so far but the scalars.
    substitutions: Vec<Param<'a>>,
}

impl<'a> Demangler<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else { return false };
        self.rest = rest;
        true
    }

    fn take(&mut self, length: usize) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        Some(taken)
    }

    fn take_while(&mut self, test: impl Fn(&u8) -> bool) -> Option<&'a str> {
        self.take(self.rest.bytes().take_while(test).count())
    }

    fn name(&mut self) -> Option<&'a str> {
        let length = self.take_while(u8::is_ascii_digit)?.parse().ok()?;
        self.take(length)
    }

    /// The text up to the next `_`, which is skipped too.
    fn until_underscore(&mut self) -> Option<&'a str> {
        let (text, rest) = self.rest.split_once('_')?;
        self.rest = rest;
        text.bytes().all(|byte| byte.is_ascii_alphanumeric()).then_some(text)
    }

    fn substitution(&mut self) -> Option<Param<'a>> {
        let index = match self.until_underscore()? {
            "" => 0,
            digits => usize::from_str_radix(digits, 36).ok()?.checked_add(1)?,
        };
        self.substitutions.get(index).cloned()
    }

    fn param(&mut self) -> Option<Param<'a>> {
        let param = if self.eat("S") {
            return self.substitution();
        } else if self.eat("P") {
            Param::Pointer(Box::new(self.pointee()?))
        } else if self.eat("U7_Atomic") {
            Param::Atomic(Box::new(self.param()?))
        } else if self.eat("Dv") {
            let lanes = self.until_underscore()?.parse().ok()?;
            Param::Vector(lanes, Box::new(self.param()?))
        } else if self.rest.starts_with(|first: char| first.is_ascii_digit()) {
            Param::Named(self.name()?)
        } else {
            return self.scalar();
        };
        self.substitutions.push(param.clone());
        Some(param)
    }

    fn scalar(&mut self) -> Option<Param<'a>> {
        const CODES: &str = "v b a c h s t i j l m x y f d Dh DF16_ DF16b";
        let code = CODES.split(' ').find(|code| self.rest.starts_with(code))?;
        self.take(code.len()).map(Param::Scalar)
    }

    fn qualifiers(&mut self) -> Option<&'a str> {
        self.take_while(|letter| b"rVK".contains(letter))
    }

    fn pointee(&mut self) -> Option<Param<'a>> {
        // SPIR 1.2 has the qualifiers before the address space, and today's clang after it.
        let mut qualifiers = self.qualifiers()?;
        let mut space = 0;
        if !self.rest.starts_with("U7_Atomic") && self.eat("U") {
            space = address_space(self.name()?)?;
            if qualifiers.is_empty() {
                qualifiers = self.qualifiers()?;
            }
        }
        let ty = self.param()?;
        if matches!(ty, Param::Qualified { .. }) {
            return Some(ty);
        }
        self.substitutions.push(Param::Qualified { space, qualifiers, ty: Box::new(ty) });
        self.substitutions.last().cloned()
    }
}

/// The number in `AS1`. Targets with only one space spell out the language's, which get SPIR's
/// numbers here.
fn address_space(qualifier: &str) -> Option<u32> {
    let spelled = ["CLprivate", "CLglobal", "CLconstant", "CLlocal", "CLgeneric"];
    match spelled.iter().position(|&name| name == qualifier) {
        Some(space) => Some(space as u32),
        None => qualifier.strip_prefix("AS")?.parse().ok(),
    }
}

/// The symbol that clang gives to that overload.
pub fn mangle(name: &str, params: &[Param]) -> String {
    let mut mangler =
        Mangler { symbol: format!("_Z{}{name}", name.len()), substitutions: Vec::new() };
    for param in params {
        mangler.param(param);
    }
    if params.is_empty() {
        mangler.symbol.push('v');
    }
    mangler.symbol
}

struct Mangler<'a> {
    symbol: String,
    /// As in [`Demangler`].
    substitutions: Vec<&'a Param<'a>>,
}

impl<'a> Mangler<'a> {
    fn param(&mut self, param: &'a Param<'a>) {
        if let Some(index) = self.substitutions.iter().position(|known| *known == param) {
            // The first is `S_`, and the second `S0_`.
            let number = index.checked_sub(1).map(base_36).unwrap_or_default();
            return self.symbol.push_str(&format!("S{number}_"));
        }
        let (code, inner) = match param {
            Param::Scalar(code) => return self.symbol.push_str(code),
            Param::Named(name) => (format!("{}{name}", name.len()), None),
            Param::Vector(lanes, ty) => (format!("Dv{lanes}_"), Some(ty)),
            Param::Array(None, ty) => ("A_".to_owned(), Some(ty)),
            Param::Array(Some(length), ty) => (format!("A{length}_"), Some(ty)),
            Param::Atomic(ty) => ("U7_Atomic".to_owned(), Some(ty)),
            Param::Qualified { space: 0, qualifiers, ty } => (qualifiers.to_string(), Some(ty)),
            Param::Qualified { space, qualifiers, ty } => {
                let space = format!("AS{space}");
                (format!("U{}{space}{qualifiers}", space.len()), Some(ty))
            }
            Param::Pointer(ty) => ("P".to_owned(), Some(ty)),
        };
        self.symbol.push_str(&code);
        if let Some(inner) = inner {
            self.param(inner);
        }
        self.substitutions.push(param);
    }
}

fn base_36(number: usize) -> String {
    const DIGITS: &[u8; 36] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let mut text = if number >= 36 { base_36(number / 36) } else { String::new() };
    text.push(DIGITS[number % 36].into());
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each is a name that clang 14 and 22 emit.
    #[test]
    fn names_survive_a_round_trip() {
        for symbol in [
            "_Z20get_global_linear_idv",
            "_Z9get_fencePU3AS4v",
            "_Z1aPiS0_",
            "_Z1bPDv4_fS_S1_",
            "_Z1cPKiS0_PU3AS1ViPU3AS4iDh",
            "_Z6remquoDv4_fS_PU3AS4Dv4_i",
            "_Z17wait_group_eventsiPU3AS49ocl_event",
            "_Z37atomic_compare_exchange_weak_explicitPU3AS4VU7_AtomiciPU3AS4ii12memory_orderS4_12memory_scope",
        ] {
            let (name, params) = demangle(symbol).unwrap();
            assert_eq!(mangle(name, &params), symbol);
        }
    }

    #[test]
    fn back_references_follow_a_change_of_space() {
        let moved = |symbol, index: usize, space| {
            let (name, mut params) = demangle(symbol).unwrap();
            params[index].set_space(space);
            mangle(name, &params)
        };
        assert_eq!(moved("_Z5fractDv4_fPU3AS4S_", 1, 0), "_Z5fractDv4_fPS_");
        assert_eq!(moved("_Z1aPiS0_", 1, 3), "_Z1aPiPU3AS3i");
        assert_eq!(moved("_Z1aPiPU3AS3i", 1, 0), "_Z1aPiS0_");
    }

    #[test]
    fn damaged_names_are_rejected() {
        for symbol in
            ["_Z1aS_", "_Z1aP", "_Z1aDv4", "_Z1a9x", "_Z1aPU3XX1i", "_Z1aSZZZZZZZZZZZZZZZ_"]
        {
            assert_eq!(demangle(symbol), None, "{symbol}");
        }
    }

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
