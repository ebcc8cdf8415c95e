//! The expressions in `testdata/rules`, to and from functions. docs/testing.md has the notation.

use std::collections::HashMap;
use std::fmt;

use respin::internal::ir::MathIntrinsic;
use respin::internal::ir::*;

use crate::evaluator::floats;

/// `head` or `(head operand...)`. A vector constant has the head `vector`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tree {
    pub head: String,
    pub operands: Vec<Tree>,
}

impl Tree {
    pub fn leaf(head: impl ToString) -> Tree {
        Tree { head: head.to_string(), operands: Vec::new() }
    }

    pub fn parse(text: &str) -> Tree {
        let spaced = text
            .replace('(', " ( ")
            .replace(')', " ) ")
            .replace('[', " ( vector ")
            .replace(']', " ) ");
        let mut open = vec![Tree::leaf("")];
        let mut words = spaced.split_whitespace();
        while let Some(word) = words.next() {
            let done = match word {
                "(" => {
                    open.push(Tree::leaf(words.next().unwrap()));
                    continue;
                }
                ")" => open.pop().unwrap(),
                _ => Tree::leaf(word),
            };
            open.last_mut().unwrap().operands.push(done);
        }
        assert!(open.len() == 1 && open[0].operands.len() == 1, "not one expression: {text}");
        open.remove(0).operands.remove(0)
    }

    pub fn is_variable(&self) -> bool {
        VARIABLES.iter().any(|variable| variable.0 == self.head)
    }

    pub fn is_constant(&self) -> bool {
        self.head == "vector" || self.operands.is_empty() && !self.is_variable()
    }
}

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let operands = self.operands.iter().map(Tree::to_string).collect::<Vec<_>>().join(" ");
        match self.head.as_str() {
            "vector" => write!(f, "[{operands}]"),
            head if self.operands.is_empty() => f.write_str(head),
            head => write!(f, "({head} {operands})"),
        }
    }
}

/// Each variable and its type. Those in capitals are `noundef`.
pub const VARIABLES: &[(&str, &str)] = &[
    ("x", "int"),
    ("y", "int"),
    ("z", "int"),
    ("X", "int"),
    ("Y", "int"),
    ("n", "narrow"),
    ("m", "narrow"),
    ("l", "long"),
    ("b", "bool"),
    ("c", "bool"),
    ("C", "bool"),
    ("f", "float"),
    ("g", "float"),
    ("d", "double"),
    ("h", "half"),
    ("u", "int4"),
    ("v", "int4"),
    ("w", "int4"),
    ("t", "int3"),
    ("p", "pointer"),
    ("s", "record"),
];

pub const FLAGS: &[(&str, Flags)] = &[
    ("inbounds", Flags::INBOUNDS),
    ("nuw", Flags::NUW),
    ("nsw", Flags::NSW),
    ("exact", Flags::EXACT),
    ("disjoint", Flags::DISJOINT),
    ("nneg", Flags::NNEG),
    ("samesign", Flags::SAMESIGN),
    ("nnan", Flags::NNAN),
    ("ninf", Flags::NINF),
    ("nsz", Flags::NSZ),
    ("arcp", Flags::ARCP),
    ("reassoc", Flags::REASSOC),
];

const TYPES: &[&str] = &[
    "int", "narrow", "long", "bool", "float", "double", "half", "bfloat", "int4", "int3", "bytes",
    "pointer", "generic", "record", "array", "i8", "i64", "float*", "int*", "array*",
];

/// What the names of types stand for, and where the expression stands.
#[derive(Clone, Debug)]
pub struct Setting {
    /// The widths of `narrow`, `int` and `long`.
    pub widths: [u32; 3],
    /// Makes every scalar a vector.
    pub lanes: Option<u32>,
    pub target: Target,
    pub attributes: Attributes,
    /// Gives every value a debug record.
    pub debug: bool,
}

impl Default for Setting {
    fn default() -> Setting {
        let (target, attributes) = Default::default();
        Setting { widths: [8, 32, 64], lanes: None, target, attributes, debug: false }
    }
}

impl Setting {
    pub fn ty(&self, name: &str) -> Type {
        let [narrow, int, long] = self.widths.map(Type::int);
        let scalar = match name {
            "narrow" => narrow,
            "int" => int,
            "long" => long,
            "bool" => Type::I1,
            "float" => Type::FLOAT,
            "double" => Type::DOUBLE,
            "half" => Type::HALF,
            "bfloat" => Type::BFLOAT,
            "i8" => return Type::I8,
            "i64" => return Type::I64,
            "int4" => return Type::vector(int, 4),
            "int3" => return Type::vector(int, 3),
            "bytes" => return Type::vector(narrow, (self.widths[1] / self.widths[0]).max(1)),
            "array" => return Type::array(int, 2),
            "record" => {
                return Type::new(TypeKind::Struct {
                    fields: &[int, self.ty("array")],
                    packed: false,
                });
            }
            "pointer" => return self.target.pointer(self.ty("record"), 0),
            "generic" => return self.target.pointer(self.ty("record"), 4),
            _ => return self.target.pointer(self.ty(name.strip_suffix('*').expect(name)), 0),
        };
        self.lanes.map_or(scalar, |lanes| Type::vector(scalar, lanes))
    }

    fn name_of(&self, ty: Type) -> String {
        TYPES
            .iter()
            .find(|name| self.ty(name) == ty)
            .map_or(ty.to_string(), |name| name.to_string())
    }
}

/// The function that returns the expression, unless that is ill-typed, and its parameters' names.
pub fn build(tree: &Tree, setting: &Setting) -> Option<(Function, Vec<&'static str>)> {
    fn mentions(tree: &Tree, name: &str) -> bool {
        tree.head == name || tree.operands.iter().any(|operand| mentions(operand, name))
    }
    let used = || VARIABLES.iter().filter(|variable| mentions(tree, variable.0));
    let params: Vec<Type> = used().map(|variable| setting.ty(variable.1)).collect();
    let names: Vec<&str> = used().map(|variable| variable.0).collect();
    let signature = |result| {
        let promise = |name: &&str| Attributes::flags(&["noundef"][..usize::from(*name < "a")]);
        let param_attributes = names.iter().map(promise).collect();
        let plain = SignatureData::new(result, &params);
        SignatureData { attributes: setting.attributes, param_attributes, ..plain }.intern()
    };
    let mut editor = Editor::new(Function::new(Symbol::new("test"), signature(Type::VOID)));
    let block = editor.add_block();
    let mut maker = Maker { editor, setting, names: &names, made: HashMap::new() };
    let result = maker.value(tree, setting.ty("int"))?;
    let mut editor = maker.editor;
    editor.append(block, Inst::new(Op::Ret, Type::VOID), &[result]);
    editor.set_signature(signature(editor.type_of(result)));
    let function = editor.finish();
    let is_valid =
        setting.debug || respin::internal::verify::function(&function, &setting.target).is_empty();
    is_valid.then_some((function, names))
}

struct Maker<'a> {
    editor: Editor,
    setting: &'a Setting,
    names: &'a [&'static str],
    /// Equal expressions are one instruction.
    made: HashMap<Tree, Value>,
}

fn constant(tree: &Tree, ty: Type) -> Option<Const> {
    let scalar = ty.scalar();
    Some(match tree.head.as_str() {
        "undef" => Const::undef(ty),
        "poison" => Const::poison(ty),
        "vector" => {
            let lanes =
                tree.operands.iter().map(|lane| constant(lane, scalar).filter(|c| c.ty == scalar));
            let ty = Type::vector(scalar, tree.operands.len() as u32);
            if !scalar.is_int() && !scalar.is_float() {
                return None;
            }
            Const::aggregate(ty, lanes.collect::<Option<_>>()?)
        }
        text if scalar.is_float() => Const::float(ty, floats::encode(scalar, text.parse().ok()?)),
        "null" if ty.is_pointer() => Const::zero(ty),
        _ if !scalar.is_int() => return None,
        "width" => Const::int(ty, scalar.int_width()?.into()),
        "top" => Const::int(ty, i64::from(scalar.int_width()?) - 1),
        "least" => Const::int(ty, 1 << (scalar.int_width()? - 1)),
        text => match text.strip_prefix("0x") {
            Some(digits) => Const::int(ty, u64::from_str_radix(digits, 16).ok()? as i64),
            None => Const::int(ty, text.parse().ok()?),
        },
    })
}

fn operation(name: &str, ty: Option<Type>) -> Option<Op> {
    let word = name.as_bytes();
    let others = [
        ("fneg", Op::FNeg),
        ("freeze", Op::Freeze),
        ("select", Op::Select),
        ("extract", Op::ExtractElement),
        ("insert", Op::InsertElement),
        ("shuffle", Op::ShuffleVector),
        ("get", Op::ExtractValue),
        ("put", Op::InsertValue),
    ];
    (BinaryOp::from_keyword(word).map(Op::Binary))
        .or(CastOp::from_keyword(word).map(Op::Cast))
        .or(IntPredicate::from_keyword(word).map(Op::ICmp))
        .or(word.strip_prefix(b"f").and_then(FloatPredicate::from_keyword).map(Op::FCmp))
        .or(ty.filter(|_| name == "gep").map(Op::Gep))
        .or(others.iter().find(|other| other.0 == name).map(|other| other.1))
}

impl Maker<'_> {
    /// A constant gets the type `hint`.
    fn value(&mut self, tree: &Tree, hint: Type) -> Option<Value> {
        if let Some(index) = self.names.iter().position(|name| *name == tree.head) {
            return Some(Value::param(index as u32));
        }
        if tree.is_constant() {
            let (head, ty) = tree
                .head
                .split_once(':')
                .map_or((&*tree.head, hint), |(head, ty)| (head, self.setting.ty(ty)));
            let tree = Tree { head: head.into(), ..tree.clone() };
            return Some(self.editor.constant(constant(&tree, ty)?));
        }
        if let Some(&value) = self.made.get(tree) {
            return Some(value);
        }
        let value = self.instruction(tree)?;
        if self.setting.debug {
            let record = Op::Debug(DebugKind::Value, Attributes::NONE);
            self.editor.append(BlockId(0), Inst::new(record, Type::VOID), &[value]);
        }
        self.made.insert(tree.clone(), value);
        Some(value)
    }

    fn instruction(&mut self, tree: &Tree) -> Option<Value> {
        let (head, stated) = tree
            .head
            .split_once(':')
            .map_or((&*tree.head, None), |(head, ty)| (head, Some(self.setting.ty(ty))));
        let mut words = head.split('.');
        let name = words.next()?;
        let flags =
            words.map(|word| FLAGS.iter().find(|flag| flag.0 == word).expect(word).1).collect();
        let op = operation(name, stated);

        // A constant has the type of the first operand that has one of its own.
        let mut like = None;
        for operand in tree.operands.iter().skip(usize::from(name == "select")).rev() {
            if !operand.is_constant() || operand.head.contains(':') {
                let value = self.value(operand, Type::VOID)?;
                like = Some(self.editor.type_of(value));
            }
        }
        let like = like.unwrap_or(self.setting.ty(
            if name.starts_with('f') && name != "freeze" && !name.starts_with("fsh") {
                "float"
            } else {
                "int"
            },
        ));
        let mut operands = Vec::new();
        for (index, operand) in tree.operands.iter().enumerate() {
            let hint = match (name, index) {
                ("select", 0) => self.setting.ty("bool"),
                ("abs" | "ctlz" | "cttz", 1) => Type::I1,
                ("extract", 1) | ("insert", 2) | ("gep", 1) => Type::I64,
                ("insert", 0) if !like.is_vector() => Type::vector(like, 4),
                ("insert", 1) => like.scalar(),
                ("put", 0) => self.setting.ty("record"),
                ("put", 1) => self.setting.ty("int"),
                ("shuffle", 2) | ("get" | "put" | "gep", _) => Type::I32,
                _ => like,
            };
            operands.push(self.value(operand, hint)?);
        }
        let first = self.editor.type_of(operands[0]);
        let member = |ty: Type, path: &[Value]| {
            path.iter().try_fold(ty, |ty, &index| ty.member(self.editor.as_int(index).unwrap_or(0)))
        };
        let (op, ty) = match op {
            Some(op @ Op::Cast(CastOp::Trunc)) => (op, stated.unwrap_or(self.setting.ty("narrow"))),
            Some(op @ Op::Cast(_)) => (op, stated.unwrap_or(self.setting.ty("int"))),
            Some(op @ (Op::ICmp(_) | Op::FCmp(_))) => (op, first.with_scalar(Type::I1)),
            Some(op @ Op::Select) => (op, like),
            Some(op @ Op::ExtractElement) => (op, first.scalar()),
            Some(op @ Op::ShuffleVector) => {
                first.lanes()?;
                (op, self.editor.type_of(operands[2]).with_scalar(first.scalar()))
            }
            Some(op @ Op::ExtractValue) => (op, member(first, &operands[1..])?),
            Some(op @ Op::Gep(source)) => (op, first.repoint(member(source, &operands[2..])?)),
            Some(op) => (op, first),
            None if name == "keep" => {
                let place =
                    self.editor.constant(Const::zero(self.setting.target.pointer(first, 0)));
                let store = Inst::new(Op::Store(Access::aligned(1)), Type::VOID);
                self.editor.append(BlockId(0), store, &[operands[0], place]);
                return Some(operands[0]);
            }
            None => (self.call(name, &mut operands)?, first),
        };
        let mut inst = Inst::new(op, ty);
        inst.flags = flags;
        Some(self.editor.append(BlockId(0), inst, &operands).into())
    }

    /// Puts the callee before the arguments.
    fn call(&mut self, stem: &str, operands: &mut Vec<Value>) -> Option<Op> {
        let which = MathIntrinsic::ALL.iter().find(|which| which.stem() == stem).expect(stem);
        let types: Vec<Type> = operands.iter().map(|&value| self.editor.type_of(value)).collect();
        let scalar = types[0].scalar();
        let fits = types[..which.value_count()].iter().all(|&ty| ty == types[0])
            && if which.is_float() { scalar.is_float() } else { scalar.is_int() }
            && (stem != "bswap" || scalar.int_width()? % 16 == 0);
        if !fits {
            return None;
        }
        let signature = SignatureData::new(types[0], &types).intern();
        let name = Symbol::new(&intrinsic_name(*which, types[0]));
        operands.insert(0, self.editor.introduce(name, signature, &self.setting.target));
        Some(Op::Call(signature))
    }
}

pub fn intrinsic_name(which: MathIntrinsic, ty: Type) -> String {
    let lanes = ty.lanes().map_or(String::new(), |lanes| format!("v{lanes}"));
    let kind = match ty.scalar() {
        Type::BFLOAT => "bf",
        scalar if scalar.is_int() => "i",
        _ => "f",
    };
    format!("llvm.{}.{lanes}{kind}{}", which.stem(), ty.scalar().primitive_bits().unwrap())
}

/// What a function returns, as an expression.
pub fn show(function: &Function, names: &[&str], setting: &Setting) -> Tree {
    let ret = function.terminator(BlockId(0));
    show_value(function, function.operands(ret)[0], names, setting)
}

fn show_constant(constant: &Const) -> Tree {
    match (&constant.kind, constant.ty.lanes()) {
        (ConstKind::Undef, _) => Tree::leaf("undef"),
        (ConstKind::Poison, _) => Tree::leaf("poison"),
        (_, Some(lanes)) => {
            let operands = (0..lanes.into()).map(|i| show_constant(&constant.member(i).unwrap()));
            Tree { head: "vector".into(), operands: operands.collect() }
        }
        (&ConstKind::Float(bits), _) => {
            Tree::leaf(format!("{:?}", floats::decode(constant.ty, bits)))
        }
        (&ConstKind::Int(bits), _) => match constant.as_signed().unwrap() {
            number @ -1024..=1024 if constant.ty != Type::I1 => Tree::leaf(number),
            _ if bits <= 1 => Tree::leaf(bits),
            _ => Tree::leaf(format!("{bits:#x}")),
        },
        _ => Tree::leaf(if constant.is_zero() { "null" } else { "constant" }),
    }
}

fn show_value(function: &Function, value: Value, names: &[&str], setting: &Setting) -> Tree {
    let inst = match value.kind() {
        ValueKind::Inst(inst) => inst,
        ValueKind::Param(index) => return Tree::leaf(names[index as usize]),
        _ => return show_constant(function.as_const(value).unwrap()),
    };
    let Inst { op, ty, flags, .. } = function[inst];
    let mut head = match op {
        Op::ICmp(predicate) => predicate.keyword().to_string(),
        Op::FCmp(predicate) => format!("f{}", predicate.keyword()),
        Op::Call(_) => function.callee(inst).unwrap().as_str().split('.').nth(1).unwrap().into(),
        Op::ExtractValue => "get".into(),
        Op::InsertValue => "put".into(),
        Op::Gep(_) => "gep".into(),
        _ => op.keyword().trim_end_matches("element").trim_end_matches("vector").into(),
    };
    FLAGS
        .iter()
        .filter(|flag| flags.contains(flag.1))
        .for_each(|flag| head += &format!(".{}", flag.0));
    match op {
        Op::Cast(cast)
            if ty != setting.ty(if cast == CastOp::Trunc { "narrow" } else { "int" }) =>
        {
            head += &format!(":{}", setting.name_of(ty));
        }
        Op::Gep(source) => head += &format!(":{}", setting.name_of(source)),
        _ => {}
    }
    let operands = &function.operands(inst)[usize::from(op.signature().is_some())..];
    Tree {
        head,
        operands: operands.iter().map(|&v| show_value(function, v, names, setting)).collect(),
    }
}
