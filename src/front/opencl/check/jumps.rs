//! Labels, `switch`, and the statements that jump.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Checker, Parsed};
use crate::front::opencl::messages::Warning;
use crate::front::opencl::text::{Keyword, Kind, Name};
use crate::front::opencl::tree::*;
use crate::front::opencl::types::Scalar;

/// Where the statements of a body can jump.
#[derive(Default)]
pub struct Jumps {
    labels: FxHashMap<Name, NamedLabel>,
    switches: Vec<OpenSwitch>,
    /// Outermost first.
    enclosing: Vec<Enclosing>,
    /// How many `else if` are open.
    pub chain_length: usize,
}

/// What a statement stands in, as far as its jumps care.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Enclosing {
    Loop,
    /// A loop's condition or step, by way of a statement expression.
    LoopHeader,
    Switch,
    /// A statement expression, with its `{`. No jump may enter one.
    Expression(TokenIndex),
}

struct NamedLabel {
    id: u32,
    /// Its name there, and the `{` of the innermost statement expression around that.
    definition: Option<(TokenIndex, Option<TokenIndex>)>,
    /// Its name in each `goto`.
    uses: Vec<TokenIndex>,
}

/// A name that `__label__` declares, and the label that it had outside the block.
pub struct HiddenLabel {
    name: Name,
    outer: Option<NamedLabel>,
}

struct OpenSwitch {
    scalar: Scalar,
    /// That of its body, if that is a block.
    scope_depth: Option<usize>,
    /// With the token of each.
    cases: Vec<(Range<i128>, u32, TokenIndex)>,
    default: Option<u32>,
}

impl Checker<'_> {
    pub(super) fn jumps(&mut self) -> &mut Jumps {
        &mut self.function.as_mut().expect("a statement stands in a function").jumps
    }

    fn new_label(&mut self) -> u32 {
        self.tree.label_count += 1;
        self.tree.label_count - 1
    }

    pub(super) fn within<T>(&mut self, what: Enclosing, step: impl FnOnce(&mut Self) -> T) -> T {
        self.jumps().enclosing.push(what);
        let result = step(self);
        self.jumps().enclosing.pop();
        result
    }

    /// The innermost of what encloses the current statement, of those that `counts` accepts.
    fn innermost(&mut self, counts: impl Fn(Enclosing) -> bool) -> Option<Enclosing> {
        self.jumps().enclosing.iter().copied().rfind(|&it| counts(it))
    }

    pub(super) fn switch(&mut self) -> Parsed<StatementKind> {
        self.advance();
        self.expect(Kind::OpenParen)?;
        let value = self.expression()?;
        self.expect(Kind::CloseParen)?;
        let mut value = self.value(value);
        let Expr { ty, span, .. } = self.tree[value];
        if !ty.is_integer() && !ty.is_error() {
            value = self.error(span, format!("`switch` needs an integer, not {}", ty.quoted()));
        }
        let scalar = ty.scalar().filter(|it| !it.is_float()).map_or(Scalar::Long, Scalar::promoted);
        let value = self.convert(value, scalar.into());
        let scope_depth = (self.token.kind == Kind::OpenBrace).then(|| self.scope_depth() + 1);
        self.jumps().switches.push(OpenSwitch {
            scalar,
            scope_depth,
            cases: Vec::new(),
            default: None,
        });
        let body = self.within(Enclosing::Switch, Self::inner_statement);
        let OpenSwitch { cases, default, .. } = self.jumps().switches.pop().expect("it was pushed");
        self.check_cases(cases.clone());
        let cases = cases.into_iter().map(|(values, label, _)| (values, label)).collect();
        Ok(StatementKind::Switch(Switch { value, cases, default, body: body? }.into()))
    }

    fn check_cases(&mut self, mut cases: Vec<(Range<i128>, u32, TokenIndex)>) {
        cases.retain(|(values, ..)| !values.is_empty());
        cases.sort_by_key(|(values, ..)| values.start);
        for pair in cases.windows(2) {
            let ((earlier, _, first), (later, _, second)) = (&pair[0], &pair[1]);
            if later.start < earlier.end {
                let text = format!("there is a case for {} already", later.start);
                self.conflict(*first.max(second), text, self.tokens.site(*first.min(second)));
            }
        }
    }

    /// Takes a label of any kind, if one stands here.
    pub(super) fn label(&mut self) -> Parsed<Option<Statement>> {
        let token = self.position;
        let id = match self.token.keyword {
            Keyword::Case | Keyword::Default => self.case_label()?,
            _ if self.token.is_identifier() && self.next_token().kind == Kind::Colon => {
                self.advance();
                let expression = match self.innermost(|it| matches!(it, Enclosing::Expression(_))) {
                    Some(Enclosing::Expression(open)) => Some(open),
                    _ => None,
                };
                let label = self.named_label(token);
                let id = label.id;
                if label.definition.replace((token, expression)).is_some() {
                    self.error_at(
                        token,
                        format!("there is a label `{}` already", self.token_at(token).name),
                    );
                }
                // An earlier `goto` may have counted it, and the statements around it must see it too.
                self.new_label();
                id
            }
            _ => return Ok(None),
        };
        self.expect(Kind::Colon)?;
        Ok(Some(Statement { kind: StatementKind::Label(id), token, has_label: true }))
    }

    fn named_label(&mut self, token: TokenIndex) -> &mut NamedLabel {
        self.tree.has_irregular_jumps = true;
        let (name, id) = (self.token_at(token).name, self.new_label());
        self.jumps().labels.entry(name).or_insert(NamedLabel {
            id,
            definition: None,
            uses: Vec::new(),
        })
    }

    fn case_label(&mut self) -> Parsed<u32> {
        let is_default = self.token.keyword == Keyword::Default;
        let (token, id) = (self.advance(), self.new_label());
        let first = if is_default { None } else { self.integer_constant()? };
        let last = if self.eat(Kind::Ellipsis) { self.integer_constant()? } else { first };
        let depth = self.scope_depth();
        let way_in =
            self.innermost(|it| matches!(it, Enclosing::Switch | Enclosing::Expression(_)));
        if way_in != Some(Enclosing::Switch) {
            self.error_at(token, "this label stands in no `switch`");
            return Ok(id);
        }
        let switch = self.jumps().switches.last_mut().expect("it encloses the label");
        let is_irregular = switch.scope_depth != Some(depth);
        if is_default && switch.default.replace(id).is_some() {
            self.error_at(token, "this `switch` has a `default` already");
        } else if let (Some(first), Some(last)) = (first, last) {
            let values = switch.scalar.wrap(first)..switch.scalar.wrap(last).saturating_add(1);
            switch.cases.push((values, id, token + 1));
        }
        self.tree.has_irregular_jumps |= is_irregular;
        Ok(id)
    }

    /// Takes any `__label__ a, b;` at the start of a block.
    #[inline]
    pub(super) fn local_labels(&mut self) -> Parsed<Vec<HiddenLabel>> {
        let mut names = Vec::new();
        while self.eat_keyword(Keyword::LocalLabel) {
            loop {
                names.push(self.token.name);
                self.expect_identifier("a label")?;
                if !self.eat(Kind::Comma) {
                    break;
                }
            }
            self.expect_semicolon("`__label__`")?;
        }
        let labels = &mut self.jumps().labels;
        Ok(names
            .into_iter()
            .map(|name| HiddenLabel { name, outer: labels.remove(&name) })
            .collect())
    }

    #[inline]
    pub(super) fn end_local_labels(&mut self, hidden: Vec<HiddenLabel>) {
        for HiddenLabel { name, outer } in hidden.into_iter().rev() {
            if let Some(own) = self.jumps().labels.remove(&name) {
                self.check_label(&own);
            }
            self.jumps().labels.extend(outer.map(|outer| (name, outer)));
        }
    }

    pub(super) fn check_labels(&mut self) {
        let mut labels: Vec<NamedLabel> = self.jumps().labels.drain().map(|(_, it)| it).collect();
        labels.sort_unstable_by_key(|label| label.id);
        for label in &labels {
            self.check_label(label);
        }
    }

    fn check_label(&mut self, label: &NamedLabel) {
        match (label.definition, label.uses.first()) {
            (None, Some(&token)) => {
                self.error_at(token, format!("there is no label `{}`", self.token_at(token).name))
            }
            (Some((token, _)), None) => {
                let text = format!("the label `{}` is never used", self.token_at(token).name);
                self.warn(Warning::UnusedLabel, Span::of(token), text);
            }
            (Some((_, Some(open))), _) => {
                let inside = open..self.closing(open);
                for &token in label.uses.iter().filter(|token| !inside.contains(token)) {
                    self.error_at(token, "a `goto` cannot lead into a statement expression");
                }
            }
            _ => {}
        }
    }

    pub(super) fn jump(&mut self) -> Parsed<StatementKind> {
        let (keyword, word) = (self.token.keyword, self.token.describe());
        let token = self.advance();
        let target = self.innermost(|it| match it {
            Enclosing::Switch => keyword == Keyword::Break,
            _ => !matches!(it, Enclosing::Expression(_)),
        });
        let kind = match keyword {
            // Compilers disagree on which loop it leaves.
            Keyword::Break | Keyword::Continue if target == Some(Enclosing::LoopHeader) => {
                self.unsupported(token, &format!("{word} in the condition or the step of a loop"));
                StatementKind::Empty
            }
            Keyword::Break if target.is_some() => StatementKind::Break,
            Keyword::Continue if target.is_some() => StatementKind::Continue,
            Keyword::Goto => {
                let name = self.expect_identifier("a label")?;
                let label = self.named_label(name);
                label.uses.push(name);
                StatementKind::Goto(label.id)
            }
            Keyword::Return => self.return_statement(token)?,
            _ => {
                self.error_at(token, format!("this {word} stands in no loop"));
                StatementKind::Empty
            }
        };
        self.expect_semicolon(&word)?;
        Ok(kind)
    }
}
