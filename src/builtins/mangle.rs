//! Itanium names, as clang gives them to OpenCL's overloaded functions.

use super::Element;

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
    /// Always to a [`Param::Qualified`]. `private` has no code, but takes up a back-reference.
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
            Param::Named(_) => None,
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
    let (name, rest) = split_mangled(symbol).filter(|split| split.1.len() <= LONGEST)?;
    let (mut reader, mut params) = (Reader { rest, seen: Vec::new() }, Vec::new());
    while !matches!(reader.rest, "" | "v") {
        params.push(reader.param()?);
    }
    Some((name, params))
}

struct Reader<'a> {
    rest: &'a str,
    /// What `S_`, `S0_` and so on refer to.
    seen: Vec<Param<'a>>,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, length: usize) -> Option<&'a str> {
        let taken;
        (taken, self.rest) = self.rest.split_at_checked(length)?;
        Some(taken)
    }

    fn take_while(&mut self, test: impl Fn(&u8) -> bool) -> Option<&'a str> {
        self.take(self.rest.bytes().take_while(test).count())
    }

    fn name(&mut self) -> Option<&'a str> {
        let length = self.take_while(u8::is_ascii_digit)?.parse().ok()?;
        self.take(length)
    }

    fn back_reference(&mut self) -> Option<Param<'a>> {
        let index = match self.take_while(u8::is_ascii_alphanumeric)? {
            "" => 0,
            digits => usize::from_str_radix(digits, 36).ok()?.checked_add(1)?,
        };
        self.eat("_").then(|| self.seen.get(index).cloned())?
    }

    fn param(&mut self) -> Option<Param<'a>> {
        let param = if self.eat("S") {
            return self.back_reference();
        } else if self.eat("P") {
            Param::Pointer(Box::new(self.pointee()?))
        } else if self.eat("U7_Atomic") {
            Param::Atomic(Box::new(self.param()?))
        } else if self.eat("Dv") {
            let lanes = self.take_while(u8::is_ascii_digit)?.parse().ok()?;
            self.eat("_").then_some(())?;
            Param::Vector(lanes, Box::new(self.param()?))
        } else if self.rest.starts_with(|first: char| first.is_ascii_digit()) {
            Param::Named(self.name()?)
        } else {
            let codes = "v b a c h s t i j l m x y f d Dh DF16_ DF16b";
            let code = codes.split(' ').find(|code| self.rest.starts_with(code))?;
            return self.take(code.len()).map(Param::Scalar);
        };
        self.seen.push(param.clone());
        Some(param)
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
        self.seen.push(Param::Qualified { space, qualifiers, ty: Box::new(ty) });
        self.seen.last().cloned()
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
    let (mut symbol, mut seen) = (format!("_Z{}{name}", name.len()), Vec::new());
    params.iter().for_each(|param| write(param, &mut symbol, &mut seen));
    symbol + if params.is_empty() { "v" } else { "" }
}

fn write<'a>(param: &'a Param<'a>, out: &mut String, seen: &mut Vec<&'a Param<'a>>) {
    if let Some(index) = seen.iter().position(|known| *known == param) {
        let numbers = std::iter::successors(index.checked_sub(1), |n| (*n >= 36).then_some(n / 36));
        let digits: String = numbers.filter_map(|n| char::from_digit(n as u32 % 36, 36)).collect();
        *out += &format!("S{}_", digits.to_uppercase().chars().rev().collect::<String>());
        return;
    }
    let (code, inner) = match param {
        Param::Scalar(code) => return out.push_str(code),
        Param::Named(name) => (format!("{}{name}", name.len()), None),
        Param::Vector(lanes, ty) => (format!("Dv{lanes}_"), Some(ty)),
        Param::Atomic(ty) => ("U7_Atomic".to_owned(), Some(ty)),
        Param::Qualified { space: 0, qualifiers, ty } => (qualifiers.to_string(), Some(ty)),
        Param::Qualified { space, qualifiers, ty } => {
            let space = format!("AS{space}");
            (format!("U{}{space}{qualifiers}", space.len()), Some(ty))
        }
        Param::Pointer(ty) => ("P".to_owned(), Some(ty)),
    };
    out.push_str(&code);
    inner.into_iter().for_each(|ty| write(ty, out, seen));
    seen.push(param);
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
