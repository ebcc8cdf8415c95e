//! Types as text: for messages, and for a kernel's argument info.

use std::fmt;

use super::{Qualifiers, Shape, Space, Ty};
use crate::builtins::Handle;

/// As the program names it.
impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.declaring(String::new(), true))
    }
}

impl Ty {
    /// In backquotes, with what a `typedef` stands for if that tells more.
    pub fn quoted(self) -> String {
        let (named, plain) = (self.to_string(), self.declaring(String::new(), false));
        if named == plain {
            format!("`{named}`")
        } else {
            format!("`{named}` (that is, `{plain}`)")
        }
    }

    /// A declaration of `inner` with this type.
    fn declaring(self, inner: String, keeps_aliases: bool) -> String {
        let mut words: Vec<String> = Vec::new();
        if self.space > Space::Private {
            words.push(self.space.keyword().into());
        }
        words.extend(self.qualifier_words().map(String::from));
        match (self.alias().filter(|_| keeps_aliases), self.shape()) {
            (Some(alias), _) => words.push(alias.to_string()),
            (_, Shape::Pointer(pointee)) => {
                words.extend((!inner.is_empty()).then_some(inner));
                let mut inner = format!("*{}", words.join(" "));
                if matches!(pointee.shape(), Shape::Array(..) | Shape::Function(_)) {
                    inner = format!("({inner})");
                }
                return pointee.declaring(inner, keeps_aliases);
            }
            (_, Shape::Array(element, length)) => {
                let length = length.map_or(String::new(), |length| length.to_string());
                return element
                    .qualified_like(self)
                    .declaring(format!("{inner}[{length}]"), keeps_aliases);
            }
            (_, Shape::Closure(function, _)) => {
                return Ty::new(Shape::Function(function))
                    .declaring(format!("(^{inner})"), keeps_aliases);
            }
            (_, Shape::Function(function)) => {
                let params =
                    function.params.iter().map(|it| it.declaring(String::new(), keeps_aliases));
                let params = params.chain(function.is_variadic.then(|| "...".into()));
                let inner = format!("{inner}({})", params.collect::<Vec<_>>().join(", "));
                return function.result.declaring(inner, keeps_aliases);
            }
            _ => {
                words.extend(self.access_keyword().map(String::from));
                words.push(self.simple_name());
            }
        }
        words.extend((!inner.is_empty()).then_some(inner));
        words.join(" ")
    }

    pub fn qualifier_words(self) -> impl Iterator<Item = &'static str> {
        let words = [
            (Qualifiers::RESTRICT, "restrict"),
            (Qualifiers::CONST, "const"),
            (Qualifiers::VOLATILE, "volatile"),
        ];
        words
            .into_iter()
            .filter(move |(flag, _)| self.qualifiers.contains(*flag))
            .map(|(_, word)| word)
    }

    pub fn access_keyword(self) -> Option<&'static str> {
        Some(
            ["read_only", "write_only", "read_write"]
                [self.handle().and_then(Handle::access)? as usize],
        )
    }

    /// Of a type that no declarator makes.
    fn simple_name(self) -> String {
        match self.shape() {
            Shape::Scalar(scalar) => scalar.name().into(),
            Shape::Vector(element, lanes) => format!("{}{lanes}", element.name()),
            Shape::Record(id) => match id.name {
                Some(name) if id.has_tag => format!("{} {name}", id.keyword()),
                Some(name) => name.to_string(),
                None => format!("{} (unnamed)", id.keyword()),
            },
            Shape::Enum(name, _) => name.to_string(),
            Shape::Handle(handle) => format!("{}_t", handle.stem()),
            Shape::Pipe(packet, _) => format!("pipe {packet}"),
            Shape::Atomic(scalar) => format!("atomic_{}", scalar.name()),
            Shape::Void => "void".into(),
            _ => "?".into(),
        }
    }

    /// What `CL_KERNEL_ARG_TYPE_NAME` reports, or the same without any `typedef`, as clang spells them.
    pub fn argument_name(self, keeps_aliases: bool) -> String {
        match self.shape() {
            // An array that a program spells out keeps the address space of its elements.
            Shape::Pointer(pointee)
                if keeps_aliases && pointee.alias().is_none() && pointee.element().is_some() =>
            {
                format!("{}*", pointee.as_in_clang(true))
            }
            Shape::Pointer(pointee) => {
                format!("{}*", pointee.bare().pointee_name(keeps_aliases))
            }
            Shape::Pipe(packet, _) => packet.bare().pointee_name(keeps_aliases),
            _ => self.bare().pointee_name(keeps_aliases),
        }
    }

    fn pointee_name(self, keeps_aliases: bool) -> String {
        match (self.alias().filter(|_| keeps_aliases), self.shape()) {
            (Some(alias), _) => alias.to_string(),
            (_, Shape::Vector(element, lanes)) => {
                format!("{} __attribute__((ext_vector_type({lanes})))", element.name())
            }
            (_, Shape::Atomic(scalar)) => {
                format!("_Atomic({})", Ty::from(scalar).as_in_clang(false))
            }
            (_, Shape::Scalar(super::Scalar::SChar)) => "char".into(),
            (_, Shape::Handle(_)) => self.simple_name(),
            (_, Shape::Pointer(_) | Shape::Array(..)) => {
                // Only a leading `unsigned` is shortened.
                let name = self.as_in_clang(keeps_aliases);
                name.strip_prefix("unsigned ").map_or(name.clone(), |rest| format!("u{rest}"))
            }
            _ => self.declaring(String::new(), keeps_aliases),
        }
    }

    /// How clang spells a type within another.
    fn as_in_clang(self, keeps_aliases: bool) -> String {
        let mut prefix: String = self.qualifier_words().map(|word| format!("{word} ")).collect();
        if self.space != Space::Unstated {
            prefix += &format!("__{} ", self.space.keyword());
        }
        match (self.alias().filter(|_| keeps_aliases), self.shape()) {
            (Some(alias), _) => format!("{prefix}{alias}"),
            (_, Shape::Pointer(pointee)) => {
                format!("{} *{}", pointee.as_in_clang(keeps_aliases), prefix.trim_end())
            }
            (_, Shape::Array(..)) => {
                let arrays = std::iter::successors(Some(self), |ty| ty.element());
                let lengths = arrays.filter_map(|ty| match ty.shape() {
                    Shape::Array(_, Some(length)) => Some(format!("[{length}]")),
                    Shape::Array(_, None) => Some("[]".into()),
                    _ => None,
                });
                let mut name = self.innermost_element().as_in_clang(keeps_aliases);
                // A vector's attribute comes after the lengths.
                let end = name.find(" __attribute__").unwrap_or(name.len());
                name.insert_str(end, &lengths.collect::<String>());
                name
            }
            (_, Shape::Scalar(scalar))
                if matches!(
                    scalar,
                    super::Scalar::UChar
                        | super::Scalar::UShort
                        | super::Scalar::UInt
                        | super::Scalar::ULong
                ) =>
            {
                format!("{prefix}unsigned {}", scalar.name().trim_start_matches('u'))
            }
            _ => prefix + &self.unqualified().pointee_name(keeps_aliases),
        }
    }
}
