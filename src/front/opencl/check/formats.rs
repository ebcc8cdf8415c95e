//! Whether the arguments of a `printf` are those that its format asks for.

use super::Checker;
use crate::front::opencl::messages::Warning;
use crate::front::opencl::tree::*;
use crate::front::opencl::types::Ty;

/// `%`, flags, a width and a precision, and then `v4`, `hl` and `d` or their like.
struct Specification<'t> {
    text: &'t [u8],
    lanes: u8,
    length: &'t [u8],
    letter: u8,
}

/// `None` if the format has something that is not known here.
fn specifications(mut format: &[u8]) -> Option<Vec<Specification<'_>>> {
    fn split<'t>(text: &'t [u8], members: &[u8]) -> (&'t [u8], &'t [u8]) {
        text.split_at(text.iter().take_while(|byte| members.contains(byte)).count())
    }
    let mut all = Vec::new();
    while let Some(start) = format.iter().position(|&byte| byte == b'%') {
        let whole = &format[start..];
        let (_, mut rest) = split(&whole[1..], b"-+ #.0123456789");
        let mut lanes = 1;
        if let Some(after) = rest.strip_prefix(b"v") {
            let (digits, after) = split(after, b"0123456789");
            lanes = str::from_utf8(digits).ok()?.parse().ok()?;
            rest = after;
        }
        let (length, rest) = split(rest, b"hl");
        let (&letter, rest) =
            rest.split_first().filter(|(it, _)| b"%diouxXcaAeEfFgGsp".contains(it))?;
        if letter != b'%' {
            all.push(Specification {
                text: &whole[..whole.len() - rest.len()],
                lanes,
                length,
                letter,
            });
        }
        format = rest;
    }
    Some(all)
}

impl Specification<'_> {
    fn takes(&self, ty: Ty) -> bool {
        let Some((element, lanes)) = ty.lanes() else { return matches!(self.letter, b's' | b'p') };
        let is_long = self.length.starts_with(b"l");
        lanes == self.lanes
            && match self.letter {
                b's' | b'p' => false,
                b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'c' => {
                    !element.is_float() && is_long == (element.bytes() >= 8)
                }
                _ => element.is_float(),
            }
    }
}

impl Checker<'_> {
    /// The arguments are values without errors, and the first is the format.
    pub(super) fn check_format(&mut self, arguments: &[ExprId]) {
        let [format, given @ ..] = arguments else { return };
        let ExprKind::AddressOf(array) = self.tree[*format].kind else { return };
        let ExprKind::String(text) = self.tree[array].kind else { return };
        let Some(wanted) = specifications(text.bytes()) else { return };
        for (specification, &argument) in wanted.iter().zip(given) {
            let Expr { ty, span, .. } = self.tree[argument];
            if !specification.takes(ty) {
                let spelled = String::from_utf8_lossy(specification.text);
                self.warn(
                    Warning::Format,
                    span,
                    format!("`{spelled}` does not print {}", ty.quoted()),
                );
            }
        }
        if let Some(&spare) = given.get(wanted.len()) {
            self.warn(
                Warning::FormatTooMany,
                self.tree[spare].span,
                "the format does not print this",
            );
        } else if let Some(unserved) = wanted.get(given.len()) {
            let text =
                format!("there is no argument for `{}`", String::from_utf8_lossy(unserved.text));
            self.warn(Warning::FormatTooFew, self.tree[*format].span, text);
        }
    }
}
