//! Intel's metadata about functions, to and from each function's [`Role`].
//!
//! `!igc.functions` lists pairs of a function and its properties. A function's implicit arguments
//! are among those in the old encoding. In the new one they are in `!IGCMetadata`, under
//! `ModuleMD` and `FuncMD`, where nodes that name a function alternate with their properties.
//!
//! Nodes are shared between functions, so encoding builds new ones and never edits any. Keys that
//! respin does not know are kept.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::*;

const FUNCTIONS: &str = "igc.functions";
const TREE: &str = "IGCMetadata";
const OLD_LIST: &str = "implicit_arg_desc";
const NEW_LIST: &str = "implicitArgInfoList";
const OLD_FIELDS: [&str; 2] = ["explicit_arg_num", "struct_arg_offset"];
const NEW_FIELDS: [&str; 2] = ["explicitArgNum", "structArgOffset"];

/// The role of each function that the metadata mentions. Every `!N` in it is defined. What is
/// malformed is still valid IR, so it is left for the passes that use it to report.
pub fn decode(metadata: &Metadata) -> FxHashMap<Symbol, Role> {
    KeyedNodes { metadata }.roles()
}

/// Makes the module's named metadata say what its functions' roles say. `module` holds the
/// finished functions; the printer itself updates the types of those that metadata mentions.
pub fn encode(module: &mut Module) {
    let nodes = KeyedNodes { metadata: &module.metadata };
    let old_roles = nodes.roles();
    let no_role = Role::default();
    let mut unlisted = Vec::new();
    let mut with_new_args = Vec::new();
    for function in module.functions.iter().map(|bound| &*bound.item) {
        let old = old_roles.get(&function.name).unwrap_or(&no_role);
        if old.kind.is_none() && function.role.kind.is_some() {
            unlisted.push(function);
        }
        if old.implicit_args != function.role.implicit_args {
            with_new_args.push(function);
        }
    }
    if unlisted.is_empty() && with_new_args.is_empty() {
        return;
    }

    let mut entries = module.metadata.named(FUNCTIONS).to_vec();
    entries.extend(unlisted.iter().map(|function| {
        let kind = keyed("function_type", [Md::i32(if function.role.is_entry() { 0 } else { 2 })]);
        Md::tuple([address(function, &module.target), Md::tuple([kind])])
    }));
    let mut roots = None;
    if nodes.uses_old_encoding() {
        nodes.set_old_lists(&mut entries, &with_new_args);
    } else if !with_new_args.is_empty() {
        roots = Some(nodes.with_new_lists(&with_new_args, &module.target));
    }
    if !entries.is_empty() {
        module.metadata.set_named(FUNCTIONS, entries);
    }
    if let Some(roots) = roots {
        module.metadata.set_named(TREE, roots);
    }
}

/// Metadata read as nodes that each start with their key.
#[derive(Clone, Copy)]
struct KeyedNodes<'a> {
    metadata: &'a Metadata,
}

impl<'a> KeyedNodes<'a> {
    fn roles(self) -> FxHashMap<Symbol, Role> {
        let mut roles = FxHashMap::<Symbol, Role>::default();
        let is_old = self.uses_old_encoding();
        for (name, properties) in self.listed() {
            let role = roles.entry(name).or_default();
            let is_entry = self.int(properties, "function_type") == Some(0);
            role.kind = Some(if is_entry { FunctionKind::Entry } else { FunctionKind::Other });
            if is_old {
                role.implicit_args =
                    self.implicit_args(properties, OLD_LIST, OLD_FIELDS, |entry| {
                        entry.first().and_then(Md::as_int)
                    });
            }
        }
        for (name, properties) in self.described().filter(|_| !is_old) {
            roles.entry(name).or_default().implicit_args =
                self.implicit_args(properties, NEW_LIST, NEW_FIELDS, |entry| {
                    self.int(entry, "argId")
                });
        }
        let phase = |marker| {
            function_in(self.metadata.operands(self.metadata.named(marker).first()?).first()?)
        };
        if let Some(name) = phase("coarse_phase") {
            roles.entry(name).or_default().is_coarse_phase = true;
        }
        if let Some(name) = phase("pixel_phase") {
            roles.entry(name).or_default().is_pixel_phase = true;
        }
        roles
    }

    fn uses_old_encoding(self) -> bool {
        self.listed().any(|(_, properties)| self.position(properties, OLD_LIST).is_some())
            && self.described().all(|(_, properties)| self.position(properties, NEW_LIST).is_none())
    }

    /// Each function of `!igc.functions`, with its properties.
    fn listed(self) -> impl Iterator<Item = (Symbol, &'a [Md])> {
        self.metadata.named(FUNCTIONS).iter().filter_map(move |entry| {
            let entry = self.metadata.operands(entry);
            let properties = entry.get(1).map_or(&[][..], |node| self.metadata.operands(node));
            Some((function_in(entry.first()?)?, properties))
        })
    }

    /// Each function of `!IGCMetadata`, with its properties.
    fn described(self) -> impl Iterator<Item = (Symbol, &'a [Md])> {
        let pairs = self.children(self.children(self.metadata.named(TREE), "ModuleMD"), "FuncMD");
        pairs.chunks_exact(2).filter_map(move |pair| {
            Some((
                function_in(self.metadata.operands(&pair[0]).get(1)?)?,
                self.metadata.operands(&pair[1]),
            ))
        })
    }

    /// Decodes the list under `key`. `fields` and `id` say where an entry has its parts.
    fn implicit_args(
        self,
        properties: &[Md],
        key: &str,
        fields: [&str; 2],
        id: impl Fn(&[Md]) -> Option<i64>,
    ) -> Vec<ImplicitArg> {
        let decode = |entry| {
            let entry = self.metadata.operands(entry);
            let [number, offset] = fields.map(|key| self.int(entry, key).filter(|&n| n != -1));
            ImplicitArg { id: id(entry).unwrap_or(-1), number, offset }
        };
        self.children(properties, key).iter().map(decode).collect()
    }

    fn position(self, nodes: &[Md], key: &str) -> Option<usize> {
        nodes
            .iter()
            .position(|node| self.metadata.operands(node).first().and_then(Md::as_str) == Some(key))
    }

    /// What follows the key in the node that has it.
    fn children<'b>(self, nodes: &'b [Md], key: &str) -> &'b [Md]
    where
        'a: 'b,
    {
        self.position(nodes, key).map_or(&[], |at| &self.metadata.operands(&nodes[at])[1..])
    }

    fn int(self, nodes: &[Md], key: &str) -> Option<i64> {
        self.children(nodes, key).first()?.as_int()
    }

    /// `nodes`, with these children under the key.
    fn with(self, nodes: &[Md], key: &str, children: impl IntoIterator<Item = Md>) -> Vec<Md> {
        let mut result = nodes.to_vec();
        match self.position(nodes, key) {
            Some(at) => result[at] = keyed(key, children),
            None => result.push(keyed(key, children)),
        }
        result
    }

    fn set_old_lists(self, entries: &mut [Md], changed: &[&Function]) {
        let changed = by_name(changed);
        for entry in entries {
            let mut operands = self.metadata.operands(entry).to_vec();
            let name = operands.first().and_then(function_in);
            let Some(function) = name.and_then(|name| changed.get(&name)) else { continue };
            let list = function.role.implicit_args.iter().map(|arg| {
                let fields = fields(arg, OLD_FIELDS);
                Md::tuple([Md::i32(arg.id)].into_iter().chain(fields).collect::<Vec<_>>())
            });
            operands.resize(operands.len().max(2), Md::Null);
            operands[1] =
                Md::tuple(self.with(self.metadata.operands(&operands[1]), OLD_LIST, list));
            *entry = Md::tuple(operands);
        }
    }

    /// The new operands of `!IGCMetadata`.
    fn with_new_lists(self, changed: &[&Function], target: &Target) -> Vec<Md> {
        let roots = self.metadata.named(TREE);
        let module = self.children(roots, "ModuleMD");
        let mut pairs = self.children(module, "FuncMD").to_vec();
        // A key without a value would turn every later value into a key.
        pairs.truncate(pairs.len() & !1);
        let described: FxHashSet<Symbol> = self.described().map(|(name, _)| name).collect();
        for function in changed.iter().filter(|function| !described.contains(&function.name)) {
            let index = pairs.len() / 2;
            pairs.push(keyed(&format!("FuncMDMap[{index}]"), [address(function, target)]));
            pairs.push(keyed(&format!("FuncMDValue[{index}]"), []));
        }
        let changed = by_name(changed);
        for pair in pairs.chunks_exact_mut(2) {
            let name = self.metadata.operands(&pair[0]).get(1).and_then(function_in);
            let Some(function) = name.and_then(|name| changed.get(&name)) else { continue };
            let list = function.role.implicit_args.iter().enumerate().map(|(index, arg)| {
                let id = keyed("argId", [Md::i32(arg.id)]);
                let key = format!("{NEW_LIST}Vec[{index}]");
                keyed(&key, [id].into_iter().chain(fields(arg, NEW_FIELDS)))
            });
            pair[1] = Md::tuple(self.with(self.metadata.operands(&pair[1]), NEW_LIST, list));
        }
        self.with(roots, "ModuleMD", self.with(module, "FuncMD", pairs))
    }
}

fn by_name<'a>(functions: &[&'a Function]) -> FxHashMap<Symbol, &'a Function> {
    functions.iter().map(|&function| (function.name, function)).collect()
}

fn keyed(key: &str, children: impl IntoIterator<Item = Md>) -> Md {
    Md::tuple([Md::string(key)].into_iter().chain(children).collect::<Vec<_>>())
}

fn fields(arg: &ImplicitArg, keys: [&'static str; 2]) -> impl Iterator<Item = Md> + use<> {
    let values = keys.into_iter().zip([arg.number, arg.offset]);
    values.filter_map(|(key, value)| Some(keyed(key, [Md::i32(value?)])))
}

fn address(function: &Function, target: &Target) -> Md {
    let ty = target.pointer(function.signature.ty, function.placement.address_space);
    Md::Const(Const::global(ty, function.name))
}

fn function_in(operand: &Md) -> Option<Symbol> {
    let Md::Const(constant) = operand else { return None };
    let mut constant = constant;
    while let ConstKind::Expr(expr) = &constant.kind {
        constant = expr.operands.first().filter(|_| matches!(expr.op, Op::Cast(_)))?;
    }
    constant.as_global()
}
