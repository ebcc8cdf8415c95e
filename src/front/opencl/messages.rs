//! What the front end has to say, and which of its warnings are wanted.

use crate::diagnostic::{Diagnostic, LIMIT, Message, Place, Severity};

/// The code of a mistake in OpenCL C.
pub const INVALID: &str = "invalid-opencl-c";
/// The code of what is valid, but likely not what was meant.
const WARNING: &str = "opencl-c-warning";
/// The code of a lint, which the driver gives that lint's level.
const UNSUPPORTED_FP64: &str = "unsupported-fp64";
/// The code of what clang takes and this front end does not.
const UNSUPPORTED: &str = "unsupported-opencl-c";

pub fn error(place: Place, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(INVALID, place, message)
}

/// `what` is the subject, as in "inline assembly".
pub fn unsupported<P>(place: P, what: &str) -> Message<P> {
    Message::error(UNSUPPORTED, place, format!("the built-in front end does not support {what}"))
        .help("pass `--frontend clang`")
}

/// `what` is counted, as in "levels of `#include`".
pub fn past_limit(place: Place, limit: usize, what: &str) -> Diagnostic {
    Diagnostic::error(LIMIT, place, format!("there are more than {limit} {what}"))
}

macro_rules! warnings {
    ($($variant:ident = $flag:literal $group:ident,)*) => {
        /// Each is named by the `-W` flag that clang has for it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Warning { $($variant),* }

        const WARNINGS: &[(Warning, &str, Group)] = &[$((Warning::$variant, $flag, Group::$group)),*];
    };
}

/// What switches a warning on, apart from its own flag.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    Default,
    All,
}

warnings! {
    Directive = "#warnings" Default,
    PragmaMessage = "#pragma-messages" Default,
    MacroRedefined = "macro-redefined" Default,
    ExtraTokens = "extra-tokens" Default,
    IgnoredPragmas = "ignored-pragmas" Default,
    UnknownAttributes = "unknown-attributes" Default,
    ExcessInitializers = "excess-initializers" Default,
    IncompatiblePointerTypes = "incompatible-pointer-types" Default,
    DiscardedQualifiers = "incompatible-pointer-types-discards-qualifiers" Default,
    IntConversion = "int-conversion" Default,
    ImplicitInt = "implicit-int" Default,
    ConstantConversion = "constant-conversion" Default,
    LiteralConversion = "literal-conversion" Default,
    DivisionByZero = "division-by-zero" Default,
    ReturnType = "return-type" Default,
    MissingSemicolon = "missing-semicolon" Default,
    PointerSign = "pointer-sign" Default,
    ArrayBounds = "array-bounds" Default,
    Parentheses = "parentheses" Default,
    ShiftParentheses = "shift-op-parentheses" Default,
    UnusedValue = "unused-value" Default,
    UnusedComparison = "unused-comparison" Default,
    EmptyBody = "empty-body" Default,
    Format = "format" Default,
    FormatTooFew = "format-insufficient-args" Default,
    FormatTooMany = "format-extra-args" Default,
    DoubleLiteral = "double-literal" Default,
    DoublePromotion = "double-promotion" All,
    UnusedVariable = "unused-variable" All,
    UnusedFunction = "unused-function" All,
    UnusedLabel = "unused-label" All,
}

impl Warning {
    pub fn flag(self) -> &'static str {
        let (_, flag, _) = WARNINGS[self as usize];
        flag
    }
}

/// Which warnings are given, and which of them are errors. One bit stands for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WarningLevels {
    enabled: u64,
    errors: u64,
    is_silent: bool,
}

impl Default for WarningLevels {
    fn default() -> WarningLevels {
        WarningLevels {
            enabled: bits(|_, group| group == Group::Default),
            errors: 0,
            is_silent: false,
        }
    }
}

fn bits(is_member: impl Fn(&str, Group) -> bool) -> u64 {
    let members = WARNINGS.iter().filter(|&&(_, flag, group)| is_member(flag, group));
    members.map(|&(warning, ..)| 1 << warning as u64).sum()
}

/// The warnings that a flag names. One that respin does not give names none.
fn named(name: &str) -> u64 {
    match name {
        "all" | "most" => bits(|_, group| group == Group::All),
        "everything" => bits(|_, _| true),
        "unused" => bits(|flag, _| flag.starts_with("unused-")),
        "unused-value" => named("unused-comparison") | bits(|flag, _| flag == name),
        "parentheses" => bits(|flag, _| flag.ends_with(name)),
        "incompatible-pointer-types" | "format" => bits(|flag, _| flag.starts_with(name)),
        _ => bits(|flag, _| flag == name),
    }
}

impl WarningLevels {
    /// `-w`
    pub fn silence(&mut self) {
        self.is_silent = true;
    }

    /// Applies what follows a `-W`.
    pub fn apply(&mut self, option: &str) {
        if option == "error" || option == "no-error" {
            // A portable program enables extensions that only some devices have.
            self.errors = if option == "error" { !named("ignored-pragmas") } else { 0 };
        } else if let Some(name) = option.strip_prefix("error=") {
            self.enabled |= named(name);
            self.errors |= named(name);
        } else if let Some(name) = option.strip_prefix("no-error=") {
            self.errors &= !named(name);
        } else if let Some(name) = option.strip_prefix("no-") {
            self.enabled &= !named(name);
        } else {
            self.enabled |= named(option);
        }
    }

    #[inline]
    pub fn wants(&self, warning: Warning) -> bool {
        !self.is_silent && self.enabled & 1 << warning as u64 != 0
    }

    /// `None` if it is switched off.
    pub fn message(&self, warning: Warning, place: Place, text: String) -> Option<Diagnostic> {
        let is_error = self.errors & 1 << warning as u64 != 0;
        let mut message = match warning {
            // It is the only trace of a `double` that the lint would otherwise find in the code.
            Warning::DoubleLiteral => {
                Diagnostic::warning(UNSUPPORTED_FP64, place, text).help("end it in `f`")
            }
            _ => Diagnostic::warning(WARNING, place, format!("{text} [-W{}]", warning.flag())),
        };
        if is_error {
            message.severity = Severity::Error;
        }
        self.wants(warning).then_some(message)
    }
}
