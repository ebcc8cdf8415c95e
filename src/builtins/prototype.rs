//! The prototypes of OpenCL C's builtins, in a notation like that of the specification.
//!
//! `Tn (Tn, intn) | Tn (Tn, int)` is two prototypes, each a result and then the parameters. Within
//! one, a variable has one value throughout.
//!
//! | In a prototype | Means |
//! |--|--|
//! | `T` | One of the elements that the row lists |
//! | `sT`, `uT`, `wT` | The signed and the unsigned integer of its size, and `T` of twice the size |
//! | `R` | The element that the name holds, as in `convert_int` |
//! | `int`, `size_t`, `bool`... | Themselves |
//! | `ocl_event`, `ocl_image{1d/2d}_ro` | The type with that mangled name, which is a template |
//! | A suffix `n`, `v` | 1, 2, 3, 4, 8 or 16 lanes; the same without 1 |
//! | A suffix `g`, `p`, `q` | 1 to 4 lanes; 2, 4, 8 or 16; the same again, but unrelated to `p` |
//! | `global/local volatile atomic_T*` | A pointer into one of those spaces |
//! | `mutable`, `any` | Every space but `constant`; every space |
//! | `memory_scope?` | The parameter may be left out |

use smallvec::SmallVec;

use super::template::{self, NameFacts};
use super::{Element, Param};
use crate::ir::{SignatureData, Symbol, Target, Type};

#[derive(Clone, Debug)]
pub(super) struct Prototype {
    result: Pattern,
    params: SmallVec<[Pattern; 4]>,
}

/// The type of a parameter or of the result, with variables.
#[derive(Clone, Copy, Debug)]
struct Pattern {
    base: Base,
    lanes: Lanes,
    is_atomic: bool,
    pointer: Option<Pointer>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Base {
    Element(Element),
    T,
    SignedT,
    UnsignedT,
    WideT,
    R,
    /// An integer as wide as a pointer.
    Size {
        is_signed: bool,
    },
    Void,
    Bool,
    Named(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Lanes {
    Fixed(u32),
    /// The first variable, with the values that it can have.
    First(&'static [u32]),
    Second,
}

const POWERS_OF_TWO: &[u32] = &[2, 4, 8, 16];

#[derive(Clone, Copy, Debug)]
struct Pointer {
    /// As the notation has them: `global/local`.
    spaces: &'static str,
    /// As a mangled name has them: `V` or `K`.
    qualifiers: &'static str,
}

/// A value for each variable that a prototype has.
#[derive(Clone, Copy, Debug)]
pub(super) struct Binding {
    pub element: Option<Element>,
    pub result: Option<Element>,
    lanes: u32,
    second_lanes: u32,
}

/// The prototypes in a text of the table.
pub(super) fn parse(text: &'static str) -> impl Iterator<Item = Prototype> {
    text.split('|').flat_map(|prototype| {
        let (result, params) = prototype.trim().split_once(" (").expect("a prototype has brackets");
        let params = params.trim_end_matches(')').split(", ").filter(|param| !param.is_empty());
        let required = params.clone().filter(|param| !param.ends_with('?')).count();
        let result = Pattern::parse(result);
        let params: SmallVec<[Pattern; 4]> = params.map(Pattern::parse).collect();
        (required..=params.len())
            .map(move |count| Prototype { result, params: params[..count].into() })
    })
}

impl Prototype {
    fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.params.iter().chain([&self.result])
    }

    /// Every way to give the variables values that agree with the name.
    pub fn bindings(&self, elements: &[Element], name: NameFacts) -> impl Iterator<Item = Binding> {
        let mut element_choices = SmallVec::<[Option<Element>; 11]>::new();
        if self.patterns().any(|pattern| pattern.base.depends_on_t()) {
            let allowed = elements.iter().filter(|&&it| name.element.is_none_or(|t| t == it));
            element_choices.extend(allowed.copied().map(Some));
        } else {
            element_choices.push(None);
        }
        let first = self.patterns().find_map(|pattern| match pattern.lanes {
            Lanes::First(choices) => Some(choices),
            _ => None,
        });
        let has_second = self.patterns().any(|pattern| pattern.lanes == Lanes::Second);
        let second = if has_second { POWERS_OF_TWO } else { &[1] };
        element_choices.into_iter().flat_map(move |element| {
            let first = first.unwrap_or(&[1]).iter();
            first.filter(move |&&it| name.lanes.is_none_or(|lanes| lanes == it)).flat_map(
                move |&lanes| {
                    let result = name.result;
                    second.iter().map(move |&second_lanes| Binding {
                        element,
                        result,
                        lanes,
                        second_lanes,
                    })
                },
            )
        })
    }

    /// The binding under which these are the parameters. Address spaces and the width of `size_t`
    /// depend on the target, and are left to [`Prototype::has_type`].
    pub fn bind(&self, elements: &[Element], name: NameFacts, params: &[Param]) -> Option<Binding> {
        if params.len() != self.params.len() {
            return None;
        }
        self.bindings(elements, name).find(|&binding| {
            self.params.iter().zip(params).all(|(pattern, param)| pattern.matches(param, binding))
        })
    }

    /// Whether a function of this type is the overload with the mangled parameters `params`.
    pub fn has_type(
        &self,
        binding: Binding,
        params: &[Param],
        signature: &SignatureData,
        target: &Target,
    ) -> bool {
        let is_spir = target.passes_declared_types();
        let mut types = signature.params();
        let returns_in_memory = signature.param_attributes.first().is_some_and(|it| it.has("sret"));
        let result_fits = if returns_in_memory && !types.is_empty() {
            types = &types[1..];
            matches!(self.result.base, Base::Named(_)) || !is_spir
        } else {
            self.result.is_passed_as(signature.result(), binding, is_spir)
        };
        let param_fits = |((pattern, param), &ty): ((&Pattern, &Param), &Type)| {
            pattern.is_passed_as(ty, binding, is_spir) && (!is_spir || pattern.suits(param, target))
        };
        result_fits
            && !signature.is_variadic()
            && types.len() == params.len()
            && self.params.iter().zip(params).zip(types).all(param_fits)
    }

    /// Whether these are its types, as SPIR passes them.
    pub fn has_exactly(&self, binding: Binding, result: Type, params: &[Type]) -> bool {
        let mut pairs = self.patterns().zip(params.iter().chain([&result]));
        params.len() == self.params.len()
            && pairs.all(|(pattern, &ty)| pattern.is_passed_as(ty, binding, true))
    }

    /// The result's type, and each list of parameters that the prototype has under a binding.
    pub fn instantiate(
        &self,
        binding: Binding,
        size_bits: u32,
    ) -> (Param<'static>, Vec<Vec<Param<'static>>>) {
        let mut lists = vec![Vec::new()];
        for pattern in &self.params {
            let choices = pattern.instantiate(binding, size_bits);
            let mut longer = Vec::new();
            for list in &lists {
                longer.extend(
                    choices.iter().map(|it| [&list[..], std::slice::from_ref(it)].concat()),
                );
            }
            lists = longer;
        }
        (self.result.instantiate(binding, size_bits).swap_remove(0), lists)
    }
}

impl Pattern {
    fn parse(text: &'static str) -> Pattern {
        let text = text.trim_end_matches('?');
        let Some(pointee) = text.strip_suffix('*') else { return Pattern::parse_value(text) };
        let (spaces, rest) = pointee.split_once(' ').expect("a pointer has an address space");
        let (qualifiers, pointee) = match rest.split_once(' ') {
            Some(("const", pointee)) => ("K", pointee),
            Some(("volatile", pointee)) => ("V", pointee),
            _ => ("", rest),
        };
        Pattern { pointer: Some(Pointer { spaces, qualifiers }), ..Pattern::parse_value(pointee) }
    }

    fn parse_value(text: &'static str) -> Pattern {
        let word = text.strip_prefix("atomic_").unwrap_or(text);
        let (base, lanes) = match Base::parse(word) {
            Some(base) => (base, Lanes::Fixed(1)),
            None => {
                let (stem, suffix) = word.split_at(word.len() - 1);
                (Base::parse(stem).expect("the table's types are known"), Lanes::parse(suffix))
            }
        };
        Pattern { base, lanes, is_atomic: word != text, pointer: None }
    }

    fn lane_count(&self, binding: Binding) -> u32 {
        match self.lanes {
            Lanes::Fixed(lanes) => lanes,
            Lanes::First(_) => binding.lanes,
            Lanes::Second => binding.second_lanes,
        }
    }

    fn matches(&self, param: &Param, binding: Binding) -> bool {
        let pointee = match (self.pointer, param.pointee()) {
            (None, None) => param,
            (Some(pointer), Some(pointee)) if pointer.qualifiers == pointee.qualifiers => {
                pointee.ty
            }
            _ => return false,
        };
        let value = match (self.is_atomic, pointee) {
            (true, Param::Atomic(value)) => value,
            (true, _) => return false,
            (false, _) => pointee,
        };
        match (self.lane_count(binding), value) {
            (1, _) => self.base.matches(value, binding),
            (wanted, Param::Vector(lanes, lane)) => {
                wanted == *lanes && self.base.matches(lane, binding)
            }
            _ => false,
        }
    }

    /// Whether a parameter that matches also has SPIR's address space, or its width of `size_t`.
    fn suits(&self, param: &Param, target: &Target) -> bool {
        let space_fits = match (self.pointer, param.pointee()) {
            (Some(pointer), Some(pointee)) => pointer.spir_spaces().any(|it| it == pointee.space),
            _ => true,
        };
        let size_fits = !matches!(self.base, Base::Size { .. })
            || param.element().map(Element::bits) == Some(target.layout.pointer_bits(0));
        space_fits && size_fits
    }

    /// Whether the IR may have this type for it.
    fn is_passed_as(&self, ty: Type, binding: Binding, is_spir: bool) -> bool {
        if self.pointer.is_some() {
            return ty.is_pointer();
        }
        let lanes = self.lane_count(binding);
        match self.base {
            Base::Void => ty == Type::VOID,
            Base::Bool => ty == Type::I1,
            Base::Size { .. } => ty == Type::I32 || ty == Type::I64,
            Base::Named(name) if name.starts_with("memory_") => ty == Type::I32,
            Base::Named(_) => ty != Type::VOID,
            // Other targets pass vectors as whatever fills their registers, or in memory.
            _ if lanes > 1 && !is_spir => ty != Type::VOID,
            base => {
                ty.lanes() == (lanes > 1).then_some(lanes)
                    && base.element(binding).map(Element::ty) == Some(ty.scalar())
            }
        }
    }

    /// Each type that it stands for on SPIR.
    fn instantiate(&self, binding: Binding, size_bits: u32) -> Vec<Param<'static>> {
        let lanes = self.lane_count(binding);
        let mut params = Vec::new();
        for mut param in self.base.instantiate(binding, size_bits) {
            if lanes > 1 {
                param = Param::Vector(lanes, Box::new(param));
            }
            if self.is_atomic {
                param = Param::Atomic(Box::new(param));
            }
            match self.pointer {
                Some(pointer) => params.extend(
                    pointer
                        .spir_spaces()
                        .map(|it| Param::pointer(it, pointer.qualifiers, param.clone())),
                ),
                None => params.push(param),
            }
        }
        params
    }
}

impl Base {
    fn parse(word: &'static str) -> Option<Base> {
        Some(match word {
            "T" => Base::T,
            "sT" => Base::SignedT,
            "uT" => Base::UnsignedT,
            "wT" => Base::WideT,
            "R" => Base::R,
            "size_t" => Base::Size { is_signed: false },
            "ptrdiff_t" => Base::Size { is_signed: true },
            "void" => Base::Void,
            "bool" => Base::Bool,
            _ if word.contains('_') => Base::Named(word),
            _ => Base::Element(*Element::ALL.iter().find(|it| it.keyword() == word)?),
        })
    }

    fn depends_on_t(self) -> bool {
        matches!(self, Base::T | Base::SignedT | Base::UnsignedT | Base::WideT)
    }

    fn element(self, binding: Binding) -> Option<Element> {
        match self {
            Base::Element(element) => Some(element),
            Base::T => binding.element,
            Base::SignedT => Element::integer(binding.element?.bits(), true),
            Base::UnsignedT => Element::integer(binding.element?.bits(), false),
            Base::WideT => {
                Element::integer(2 * binding.element?.bits(), binding.element?.is_signed())
            }
            Base::R => binding.result,
            Base::Size { .. } | Base::Void | Base::Bool | Base::Named(_) => None,
        }
    }

    fn matches(self, param: &Param, binding: Binding) -> bool {
        match (self, param) {
            (Base::Named(wanted), Param::Named(name)) => {
                template::matches(wanted, name, str::is_empty).is_some()
            }
            (Base::Void, Param::Scalar(code)) => *code == "v",
            (Base::Size { is_signed }, Param::Scalar(code)) => [32, 64]
                .iter()
                .any(|&bits| Element::integer(bits, is_signed).map(Element::code) == Some(code)),
            (_, Param::Scalar(code)) => self.element(binding).map(Element::code) == Some(code),
            _ => false,
        }
    }

    fn instantiate(self, binding: Binding, size_bits: u32) -> Vec<Param<'static>> {
        let element = match self {
            Base::Void => return vec![Param::Scalar("v")],
            Base::Bool => return vec![Param::Scalar("b")],
            Base::Named(template) => {
                let names = template::expand(template).into_iter();
                return names.map(|(name, _)| Param::Named(Symbol::new(&name).as_str())).collect();
            }
            Base::Size { is_signed } => Element::integer(size_bits, is_signed),
            _ => self.element(binding),
        };
        element.map(Param::from).into_iter().collect()
    }
}

impl Lanes {
    fn parse(suffix: &str) -> Lanes {
        match suffix {
            "n" => Lanes::First(&[1, 2, 3, 4, 8, 16]),
            "v" => Lanes::First(&[2, 3, 4, 8, 16]),
            "g" => Lanes::First(&[1, 2, 3, 4]),
            "p" => Lanes::First(POWERS_OF_TWO),
            "q" => Lanes::Second,
            digit => Lanes::Fixed(digit.parse().expect("the table's suffixes are known")),
        }
    }
}

impl Pointer {
    /// The numbers that SPIR gives its spaces.
    fn spir_spaces(self) -> impl Iterator<Item = u32> {
        self.spaces
            .split('/')
            .flat_map(|space| -> &[u32] {
                match space {
                    "private" => &[0],
                    "global" => &[1],
                    "constant" => &[2],
                    "local" => &[3],
                    "generic" => &[4],
                    "mutable" => &[0, 1, 3, 4],
                    "any" => &[0, 1, 2, 3, 4],
                    _ => unreachable!("there is no address space `{space}`"),
                }
            })
            .copied()
    }
}
