//! Tokens, and the way from one that a macro made back to the text.

use std::ops::Range;

use super::{Keyword, Loc, Name};
use crate::diagnostic::{Diagnostic, Place};

macro_rules! kinds {
    ($($punctuator:ident = $text:literal),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Kind {
            /// An identifier or a keyword.
            Word,
            /// Anything that starts like a number.
            Number,
            Character,
            String,
            /// A byte that starts no token, or a quotation mark that nothing closes.
            Stray,
            /// The end of the text, of a directive, or of what the parser was given.
            End,
            /// A pragma for the parser. Its tokens follow, up to a `PragmaEnd`.
            Pragma,
            PragmaEnd,
            /// Only within the preprocessor: the parameter of a macro, and the end of its expansion.
            Parameter,
            ExpansionEnd,
            $($punctuator),*
        }

        impl Kind {
            /// The text of a punctuator.
            pub fn text(self) -> &'static str {
                match self {
                    $(Kind::$punctuator => $text,)*
                    _ => "",
                }
            }
        }
    };
}

kinds! {
    OpenParen = "(", CloseParen = ")", OpenBracket = "[", CloseBracket = "]", OpenBrace = "{",
    CloseBrace = "}", Dot = ".", Arrow = "->", Increment = "++", Decrement = "--", Ampersand = "&",
    Star = "*", Plus = "+", Minus = "-", Tilde = "~", Not = "!", Slash = "/", Percent = "%",
    ShiftLeft = "<<", ShiftRight = ">>", Less = "<", Greater = ">", LessEqual = "<=",
    GreaterEqual = ">=", Equal = "==", NotEqual = "!=", Caret = "^", Bar = "|", AndAnd = "&&",
    OrOr = "||", Question = "?", Colon = ":", Semicolon = ";", Ellipsis = "...", Assign = "=",
    StarAssign = "*=", SlashAssign = "/=", PercentAssign = "%=", PlusAssign = "+=",
    MinusAssign = "-=", ShiftLeftAssign = "<<=", ShiftRightAssign = ">>=", AmpersandAssign = "&=",
    CaretAssign = "^=", BarAssign = "|=", Comma = ",", Hash = "#", HashHash = "##",
}

impl Kind {
    /// How tightly a binary operator binds, from 1 for `||` up. 0 for any other token.
    #[inline]
    pub fn precedence(self) -> u8 {
        use Kind::*;
        match self {
            OrOr => 1,
            AndAnd => 2,
            Bar => 3,
            Caret => 4,
            Ampersand => 5,
            Equal | NotEqual => 6,
            Less | Greater | LessEqual | GreaterEqual => 7,
            ShiftLeft | ShiftRight => 8,
            Plus | Minus => 9,
            Star | Slash | Percent => 10,
            _ => 0,
        }
    }

    /// 1 for an opening bracket of any shape, and -1 for a closing one.
    #[inline]
    pub fn nesting(self) -> i32 {
        match self {
            Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace => 1,
            Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace => -1,
            _ => 0,
        }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Marks: u8 {
        const STARTS_LINE = 1;
        const FOLLOWS_SPACE = 1 << 1;
        /// It names a macro that was being expanded, and so is never expanded itself.
        const PAINTED = 1 << 2;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub keyword: Keyword,
    pub marks: Marks,
    /// For a [`Kind::Parameter`], which one.
    pub parameter: u8,
    /// [`Name::NONE`] for a punctuator.
    pub name: Name,
    /// Where it is spelled: in the macro's definition, if it comes from one.
    pub loc: Loc,
    pub expansion: ExpansionId,
}

/// One more than an index into a list of expansions, or 0 for a token that no macro made.
pub type ExpansionId = u32;

/// One use of a macro.
#[derive(Clone, Copy, Debug)]
pub struct Expansion {
    /// The macro's name, where it was used.
    pub call: Token,
    /// The outermost such name, which stands in the user's own code.
    pub site: Loc,
    pub site_length: u32,
}

impl Token {
    #[inline]
    pub fn new(kind: Kind, name: Name, loc: Loc) -> Token {
        let keyword = if kind == Kind::Word { name.keyword() } else { Keyword::None };
        Token { kind, keyword, marks: Marks::empty(), parameter: 0, name, loc, expansion: 0 }
    }

    /// Another token in this one's place.
    pub fn replaced(self, kind: Kind, name: Name) -> Token {
        let marks = self.marks - Marks::PAINTED;
        Token { marks, expansion: self.expansion, ..Token::new(kind, name, self.loc) }
    }

    pub fn bytes(self) -> &'static [u8] {
        if self.name == Name::NONE { self.kind.text().as_bytes() } else { self.name.bytes() }
    }

    /// Whether it is a word that is no keyword.
    #[inline]
    pub fn is_identifier(self) -> bool {
        self.kind == Kind::Word && self.keyword == Keyword::None
    }

    pub fn is_word(self, text: &str) -> bool {
        self.kind == Kind::Word && self.name == text
    }

    /// For a message: `` `x` `` or `the end of the input`.
    pub fn describe(self) -> String {
        match self.kind {
            Kind::End | Kind::PragmaEnd => "the end of the input".into(),
            Kind::Pragma => "a pragma".into(),
            _ => format!("`{}`", String::from_utf8_lossy(self.bytes())),
        }
    }

    /// The text that the user sees for it: itself, or the name of the macro that made it.
    #[inline]
    pub fn site(self, expansions: &[Expansion]) -> Range<Loc> {
        match self.expansion.checked_sub(1) {
            None => self.loc..self.loc + self.bytes().len() as u32,
            Some(index) => {
                let Expansion { site, site_length, .. } = expansions[index as usize];
                site..site + site_length
            }
        }
    }

    /// Adds the macros that made it to a message about it.
    pub fn explain(self, mut message: Diagnostic, expansions: &[Expansion]) -> Diagnostic {
        const MOST_SHOWN: usize = 6;
        let mut chain = Vec::new();
        let mut token = self;
        while let Some(index) = token.expansion.checked_sub(1) {
            let call = expansions[index as usize].call;
            let spelled = Token { expansion: 0, ..token }.site(&[]);
            chain.push((Loc::place(spelled), format!("expanded from the macro `{}`", call.name)));
            token = call;
        }
        if chain.len() > MOST_SHOWN {
            chain.drain(MOST_SHOWN / 2..chain.len() - MOST_SHOWN / 2);
        }
        message.related.extend(chain.into_iter().rev());
        message
    }
}

/// Tokens that the preprocessor has finished with. The last is a [`Kind::End`].
#[derive(Clone, Copy)]
pub struct Tokens<'a> {
    pub list: &'a [Token],
    pub expansions: &'a [Expansion],
}

impl Tokens<'_> {
    #[inline]
    pub fn site(&self, index: u32) -> Loc {
        let token = self.list[index as usize];
        token.expansion.checked_sub(1).map_or(token.loc, |it| self.expansions[it as usize].site)
    }

    /// The text from one token to another, or just the first if a macro has put them out of order.
    pub fn place(&self, first: u32, last: u32) -> Place {
        let [first, last] = [first, last].map(|it| self.list[it as usize].site(self.expansions));
        Loc::place(first.start..last.end.max(first.end))
    }
}
