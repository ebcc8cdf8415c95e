//! Declaring functions, and checking their bodies.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::attributes::KernelAttributes;
use super::declarators::Declarator;
use super::jumps::Jumps;
use super::specifiers::Storage;
use super::{Checker, Parsed};
use crate::front::opencl::entities::{Callee, Entity, Traits};
use crate::front::opencl::interned::Interned;
use crate::front::opencl::settings::Contraction;
use crate::front::opencl::text::{Kind, Loc, Name};
use crate::front::opencl::tree::{Block, Local, LocalId, Span, TokenIndex};
use crate::front::opencl::types::{FunctionType, Layouts, Space, Ty, mangled};
use crate::ir::{Symbol, escape};

/// All that a body's IR takes from what precedes its `{`. Positions count from that.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionHeader {
    pub callee: Callee,
    pub name_offset: u32,
    pub parameters: Box<[Parameter]>,
    pub kernel: KernelAttributes,
    pub contraction: Contraction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    pub name: Option<Name>,
    /// With its own qualifiers.
    pub ty: Ty,
    pub offset: u32,
}

/// A function's definition, whose body is yet to be checked.
pub struct Definition {
    pub header: FunctionHeader,
    /// From its `{` to its `}`.
    pub body: Range<TokenIndex>,
}

/// What is kept while a body is checked.
pub struct FunctionState {
    /// Its symbol, which no other function has.
    pub name: Name,
    pub source_name: Name,
    /// `None` in a closure that leaves it to its first `return`.
    pub result: Option<Ty>,
    /// Those that are open, outermost first.
    pub closures: Vec<super::blocks::OpenClosure>,
    closure_count: u32,
    pub is_kernel: bool,
    pub record_count: u32,
    pub jumps: Jumps,
    static_counts: FxHashMap<Name, u32>,
}

impl FunctionState {
    /// The symbol of another closure's function.
    pub fn closure_symbol(&mut self) -> Symbol {
        self.closure_count += 1;
        match self.closure_count {
            1 => Symbol::new(&format!("__{}_block_invoke", self.name)),
            count => Symbol::new(&format!("__{}_block_invoke_{count}", self.name)),
        }
    }

    /// The symbol of another static variable of this name.
    pub fn static_symbol(&mut self, variable: Name) -> Symbol {
        let count = self.static_counts.entry(variable).or_default();
        let suffix = if *count == 0 { String::new() } else { format!(".{count}") };
        *count += 1;
        Symbol::new(&format!("{}.{}{suffix}", self.name, escape(variable.bytes())))
    }
}

impl Checker<'_> {
    pub(super) fn declare_function(
        &mut self,
        token: TokenIndex,
        ty: Interned<FunctionType>,
        storage: Storage,
        declarator: &Declarator,
    ) -> Callee {
        let name = self.token_at(token).name;
        let mut traits = declarator.attributes.traits;
        traits.set(Traits::STATIC, storage == Storage::Static);
        traits.set(Traits::MAY_BE_UNUSED, declarator.attributes.is_unused);
        // In GNU C, `extern` says the opposite of an `inline` function.
        let says_external = (storage == Storage::Extern) != traits.contains(Traits::GNU_INLINE);
        if says_external || !traits.contains(Traits::INLINE) {
            traits |= Traits::EXTERNAL;
        }
        self.tree.declares_externally = true;
        let symbol = match declarator.attributes.symbol {
            Some(symbol) => Symbol::new(&escape(symbol.bytes())),
            None => self.function_symbol(token, ty, traits),
        };
        let mut callee = Callee { name, symbol, ty, traits };
        let earlier = self.in_innermost_scope(name).or_else(|| {
            self.in_file_scope(name).filter(|it| matches!(it.meaning, Entity::Functions(_)))
        });
        let mut overloads = Vec::new();
        match earlier.map(|earlier| (earlier.meaning, earlier.loc)) {
            Some((Entity::Functions(known), loc)) => {
                overloads = known.to_vec();
                let is_repeated = |it: &Callee| {
                    it.ty.has_same_params(&ty)
                        || !(it.traits | traits).contains(Traits::OVERLOADABLE)
                };
                if let Some(index) = overloads.iter().position(is_repeated) {
                    self.merge(&mut callee, overloads.remove(index), token, loc);
                }
            }
            Some((meaning, loc)) if meaning != super::scopes::UNDECLARED => {
                self.conflict(
                    token,
                    format!("`{name}` is already declared, as something else"),
                    loc,
                );
            }
            _ => {}
        }
        self.check_function(&callee, storage, declarator, token);
        overloads.push(callee);
        self.declare(name, Entity::functions(overloads), self.tokens.site(token));
        if declarator.attributes.kernel != KernelAttributes::default() {
            self.kernel_attributes.push((callee.symbol, declarator.attributes.kernel));
        }
        callee
    }

    fn function_symbol(
        &mut self,
        token: TokenIndex,
        ty: Interned<FunctionType>,
        traits: Traits,
    ) -> Symbol {
        let name = self.token_at(token).name;
        let plain = || Symbol::new(&escape(name.bytes()));
        if !traits.contains(Traits::OVERLOADABLE) {
            return plain();
        }
        mangled(name, &ty.params, traits.contains(Traits::STATIC)).unwrap_or_else(|| {
            if !ty.params.iter().any(|param| param.is_error()) {
                self.unsupported(token, "`overloadable` with such parameters");
            }
            plain()
        })
    }

    /// Gives a function what its earlier declaration said.
    fn merge(&mut self, callee: &mut Callee, earlier: Callee, token: TokenIndex, loc: Loc) {
        let has_error =
            |ty: &FunctionType| ty.result.is_error() || ty.params.iter().any(|it| it.is_error());
        let agrees = callee.ty.has_same_params(&earlier.ty)
            && callee.ty.result.is_compatible(earlier.ty.result);
        let name = callee.name;
        if !agrees && !has_error(&callee.ty) && !has_error(&earlier.ty) {
            self.conflict(token, format!("`{name}` was declared with other types"), loc);
        } else if callee.traits.contains(Traits::STATIC) && !earlier.traits.contains(Traits::STATIC)
        {
            self.conflict(token, format!("`{name}` is `static`, but was not declared so"), loc);
        } else if (callee.traits ^ earlier.traits).contains(Traits::OVERLOADABLE) {
            self.conflict(
                token,
                format!("`{name}` must be `overloadable` in both places, or in neither"),
                loc,
            );
        }
        if (callee.traits - earlier.traits).contains(Traits::KERNEL) {
            callee.traits |= Traits::LATE_KERNEL;
        }
        callee.symbol = earlier.symbol;
        callee.traits |= earlier.traits;
    }

    fn check_function(
        &mut self,
        callee: &Callee,
        storage: Storage,
        declarator: &Declarator,
        token: TokenIndex,
    ) {
        let is_kernel = callee.traits.contains(Traits::KERNEL);
        let is_reserved = callee.name == "printf" || callee.name.bytes().starts_with(b"__");
        let problem = if callee.ty.is_variadic && !is_reserved {
            "OpenCL C has no variadic functions"
        } else if callee.name == "main" {
            "a function cannot be called `main`"
        } else if is_kernel && !callee.ty.result.is_void() && !callee.ty.result.is_error() {
            "a kernel must return `void`"
        } else if is_kernel && callee.traits.contains(Traits::STATIC) {
            "a kernel cannot be `static`"
        } else if !is_kernel && declarator.attributes.kernel != KernelAttributes::default() {
            "this function has an attribute that only a kernel can have"
        } else if self.function.is_some() && storage == Storage::Static {
            "a function that a block declares cannot be `static`"
        } else {
            let parameters = if is_kernel { &declarator.parameters[..] } else { &[] };
            for (index, parameter) in parameters.iter().enumerate() {
                self.check_kernel_parameter(parameter, &parameters[..index]);
            }
            return;
        };
        self.error_at(token, problem);
    }

    /// Notes the definition whose `{` is the current token, and passes its body.
    pub(super) fn function_definition(
        &mut self,
        name: TokenIndex,
        callee: Callee,
        declarator: &Declarator,
    ) -> Parsed {
        let open = self.position;
        if self.function.is_some() {
            let message =
                self.message(Span::of(name), "a function cannot be defined within another");
            self.report(message.help("a `}` may be missing before this"), name);
            // Each function that follows would only show the same.
            self.move_to(TokenIndex::MAX);
            return Err(super::Abandoned);
        }
        let close = self.closing_brace(open);
        self.move_to(close + 1);
        let start = self.tokens.site(open);
        let mut types = vec![(callee.ty.result, name)];
        types.retain(|(result, _)| !result.is_void());
        types.extend(declarator.parameters.iter().map(|parameter| (parameter.ty, parameter.token)));
        for (ty, token) in types {
            if self.environment.size(ty).is_none() {
                self.error_at(
                    token,
                    format!("a definition cannot use the incomplete type {}", ty.quoted()),
                );
                return Ok(());
            }
        }
        if declarator.parameters.len() != callee.ty.params.len() {
            self.error_at(name, "a definition must list its own parameters");
            return Ok(());
        }
        let parameters = declarator.parameters.iter().map(|parameter| Parameter {
            name: parameter.name.map(|name| self.token_at(name).name),
            ty: parameter.ty,
            offset: self.tokens.site(parameter.token).relative_to(start),
        });
        let header = FunctionHeader {
            callee,
            name_offset: self.tokens.site(name).relative_to(start),
            parameters: parameters.collect(),
            kernel: KernelAttributes::default(),
            contraction: self.contraction,
        };
        self.definitions.push(Definition { header, body: open..self.position });
        Ok(())
    }

    /// Only braces count, so that a missing `)` does not swallow the functions that follow.
    pub(super) fn closing_brace(&self, open: TokenIndex) -> TokenIndex {
        let mut depth = 0;
        let length = self.tokens.list[open as usize..].iter().position(|token| {
            depth += i32::from(token.kind == Kind::OpenBrace)
                - i32::from(token.kind == Kind::CloseBrace);
            depth == 0
        });
        length.map_or(self.tokens.list.len() as u32 - 1, |length| open + length as u32)
    }

    /// Checks all of the tokens, which are the body of a function. `None` if they are no block.
    pub fn body(&mut self, header: &FunctionHeader) -> Option<Block> {
        let callee = header.callee;
        self.function = Some(FunctionState {
            name: Name::new(callee.symbol.as_str()),
            source_name: callee.name,
            result: Some(callee.ty.result),
            closures: Vec::new(),
            closure_count: 0,
            is_kernel: callee.traits.contains(Traits::KERNEL),
            record_count: 0,
            jumps: Jumps::default(),
            static_counts: FxHashMap::default(),
        });
        let block = self.scoped(|checker| {
            checker.declare_parameters(&header.parameters);
            checker.block_in_scope()
        });
        self.check_labels();
        if block.is_ok() && self.token.kind != Kind::End {
            self.expected("the end of the function");
        }
        block.ok()
    }

    /// At the `{` of their body.
    pub(super) fn declare_parameters(&mut self, parameters: &[Parameter]) {
        let token = self.position;
        let start = self.tokens.site(token);
        for parameter in parameters {
            let id = LocalId(self.tree.locals.len() as u32);
            let name = parameter.name.unwrap_or(Name::NONE);
            let ty = parameter.ty.in_space(Space::Private);
            let align = self.environment.align(ty);
            self.tree.locals.push(Local { name, ty, align, token, value: None, is_used: true });
            if parameter.name.is_some() {
                self.declare(name, Entity::Local(id), start + parameter.offset);
            }
        }
    }
}
