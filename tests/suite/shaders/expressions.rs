//! Random expressions. Each function writes the code, and gives the id of its result.

use super::builder::{Builder, Value};
use super::types::{BOOL, FLOAT, INT, Scalar, Ty, UINT};
use crate::evaluator::shader::Precision;

impl Builder<'_> {
    pub fn expression(&mut self, ty: &Ty, depth: u32) -> String {
        if depth == 0 || self.program.style.is_mostly_control && !self.one_in(4) {
            let id = self.leaf(ty);
            self.values.push(Value { id: id.clone(), ty: ty.clone(), is_risky: false });
            return id;
        }
        let depth = depth - 1;
        let id = match (self.rng.u8(..20), ty) {
            (0 | 1, _) => self.leaf(ty),
            (2, _) => self.ternary(ty, depth),
            (3, _) => self.select(ty, depth),
            (4 | 5, _) => self.call_for(ty).unwrap_or_else(|| self.leaf(ty)),
            (19, _) => self.guarded_element(ty),
            (6, &Ty::Lanes(scalar, lanes)) => self.swizzle(scalar, lanes, depth),
            (7..9, Ty::Lanes(_, 2..)) | (7..12, Ty::Matrix { .. }) => self.composite(ty, depth),
            (_, &Ty::Lanes(Scalar::Bool, lanes)) => self.boolean(lanes, depth),
            (_, &Ty::Lanes(Scalar::Float, lanes)) => self.float(lanes, depth),
            (_, &Ty::Lanes(scalar, lanes)) => self.integer(scalar, lanes, depth),
            (_, &Ty::Matrix { columns, rows }) => self.matrix(columns, rows, depth),
            _ => self.composite(ty, depth),
        };
        self.values.push(Value { id: id.clone(), ty: ty.clone(), is_risky: false });
        id
    }

    fn operands(&mut self, types: &[&Ty], depth: u32) -> String {
        let ids: Vec<String> = types.iter().map(|ty| self.expression(ty, depth)).collect();
        ids.join(" ")
    }

    fn leaf(&mut self, ty: &Ty) -> String {
        let found = match self.rng.u8(..8) {
            0..3 => self.place(ty).map(|pointer| self.op("Load", ty, pointer)),
            3..5 => self.value_in_scope(ty),
            5 => return self.constant(ty),
            _ => None,
        };
        found.unwrap_or_else(|| self.input(ty))
    }

    fn input(&mut self, ty: &Ty) -> String {
        let uniform = |builder: &mut Self, member: u32| {
            let pointer = format!("%uniforms %int_{member}");
            let pointer = builder.op("AccessChain", ty.pointer("Uniform"), pointer);
            builder.op("Load", ty, pointer)
        };
        let is_fragment = self.program.style.is_fragment;
        match (self.rng.u8(..4), ty) {
            (0, &BOOL) => "%special_flag".into(),
            (0, &INT) => self.pick(&["%special", "%special_sum"]).into(),
            (0, &UINT) => self.op("Load", ty, "%lane"),
            (0, &FLOAT) => uniform(self, 1),
            (0 | 1, Ty::Lanes(Scalar::Float, 4)) => uniform(self, 0),
            (1, &INT) => uniform(self, 2),
            (1, &UINT) => uniform(self, 3),
            (2, &(INT | UINT | FLOAT)) if is_fragment => {
                self.op("Load", ty, ty.to_string().replace('%', "%in_"))
            }
            (_, &UINT) => {
                let pointer = self.slot("%other_buffer", ty, 0, 3);
                self.op("Load", ty, pointer)
            }
            (_, &Ty::Lanes(scalar, 1)) => {
                let word = self.input(&UINT);
                self.converted(&word, Scalar::Uint, scalar, 1)
            }
            (0..3, Ty::Lanes(..)) => {
                let members: Vec<String> = ty.members().iter().map(|it| self.leaf(it)).collect();
                self.op("CompositeConstruct", ty, members.join(" "))
            }
            _ => self.constant(ty),
        }
    }

    /// From an integer or a boolean.
    pub fn converted(&mut self, value: &str, from: Scalar, to: Scalar, lanes: u32) -> String {
        let ty = Ty::Lanes(to, lanes);
        match (from, to) {
            _ if from == to => value.into(),
            (Scalar::Bool, _) => {
                let [one, zero] =
                    [self.pick(&[1, 4]), 0].map(|number| self.splat(to, lanes, number));
                self.op("Select", ty, format!("{value} {one} {zero}"))
            }
            (_, Scalar::Bool) => {
                let bound = self.splat(from, lanes, 3);
                self.op("ULessThan", ty, format!("{value} {bound}"))
            }
            (_, Scalar::Float) if from.is_signed() => self.op("ConvertSToF", ty, value),
            (_, Scalar::Float) => self.op("ConvertUToF", ty, value),
            _ if from.width() == to.width() => self.op("Bitcast", ty, value),
            _ if to.is_signed() || self.rng.bool() => self.op("SConvert", ty, value),
            _ => self.op("UConvert", ty, value),
        }
    }

    fn select(&mut self, ty: &Ty, depth: u32) -> String {
        let is_recent = self.program.style.minor_version >= 4;
        let lanes = match *ty {
            Ty::Lanes(_, lanes) if !is_recent || self.rng.bool() => lanes,
            _ if is_recent => 1,
            _ => return self.ternary(ty, depth),
        };
        let operands = self.operands(&[&Ty::Lanes(Scalar::Bool, lanes), ty, ty], depth);
        self.op("Select", ty, operands)
    }

    fn ternary(&mut self, ty: &Ty, depth: u32) -> String {
        let condition = self.expression(&BOOL, depth);
        let otherwise = self.expression(ty, 0);
        self.guarded(ty, &condition, &otherwise, |builder| builder.expression(ty, depth))
    }

    /// `i < n ? array[i] : other`, where the element must not be read any sooner.
    fn guarded_element(&mut self, ty: &Ty) -> String {
        let count = self.rng.u32(2..=3);
        let whole = match *ty {
            Ty::Lanes(scalar, 1) if self.rng.bool() => Ty::Lanes(scalar, count),
            _ => Ty::Array(Box::new(ty.clone()), count),
        };
        let value = self.expression(&whole, 0);
        let variable = self.new_variable(&whole, "");
        self.emit(format!("OpStore {variable} {value}"));
        let index = self.expression(&UINT, 0);
        let condition = self.op("ULessThan", BOOL, format!("{index} %uint_{count}"));
        let otherwise = self.expression(ty, 0);
        self.guarded(ty, &condition, &otherwise, |builder| {
            let pointer =
                builder.op("AccessChain", ty.pointer("Function"), format!("{variable} {index}"));
            builder.op("Load", ty, pointer)
        })
    }

    /// A shift by any amount, whose result is used only if that is in range.
    fn checked_shift(&mut self, scalar: Scalar, depth: u32) -> String {
        let ty = &Ty::Lanes(scalar, 1);
        let value = self.expression(ty, depth);
        let small = self.expression(&UINT, 0);
        let amount = self.op("IMul", UINT, format!("{small} %uint_9"));
        let name = self.pick(&["ShiftLeftLogical", "ShiftRightLogical", "ShiftRightArithmetic"]);
        let shifted = self.op(name, ty, format!("{value} {amount}"));
        let fits = self.op("ULessThan", BOOL, format!("{amount} %uint_{}", scalar.width()));
        if self.rng.bool() {
            return self.op("Select", ty, format!("{fits} {shifted} {value}"));
        }
        let differs = self.op("INotEqual", BOOL, format!("{shifted} {value}"));
        let both = self.op("LogicalAnd", BOOL, format!("{differs} {fits}"));
        self.converted(&both, Scalar::Bool, scalar, 1)
    }

    /// `condition ? value() : otherwise`, with a branch.
    fn guarded(
        &mut self,
        ty: &Ty,
        condition: &str,
        otherwise: &str,
        value: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let [then, merge] = [(); 2].map(|()| self.new_id());
        let header = self.block.clone();
        self.emit(format!("OpSelectionMerge {merge} None"));
        self.emit(format!("OpBranchConditional {condition} {then} {merge}"));
        self.start_block(&then);
        let value = self.scoped(value);
        let last = self.block.clone();
        self.emit(format!("OpBranch {merge}"));
        self.start_block(&merge);
        self.op("Phi", ty, format!("{value} {last} {otherwise} {header}"))
    }

    fn composite(&mut self, ty: &Ty, depth: u32) -> String {
        let members = ty.members();
        match (self.rng.u8(..4), ty) {
            (0, _) => {
                let mut part = self.pick(&members);
                while self.rng.bool() && !part.members().is_empty() {
                    part = self.pick(&part.members());
                }
                let operands = self.operands(&[&part, ty], depth);
                let path = self.path(ty, &part, false);
                self.op("CompositeInsert", ty, operands + &path)
            }
            (1, &Ty::Lanes(_, lanes)) => {
                let operands = self.operands(&[ty, &members[0]], depth);
                let index = self.index_below(lanes);
                self.op("VectorInsertDynamic", ty, format!("{operands} {index}"))
            }
            (2, &Ty::Lanes(scalar, lanes)) => {
                let first = self.rng.u32(1..lanes);
                let parts = [&Ty::Lanes(scalar, first), &Ty::Lanes(scalar, lanes - first)];
                let operands = self.operands(&parts, depth);
                self.op("CompositeConstruct", ty, operands)
            }
            _ => {
                let operands = self.operands(&Vec::from_iter(&members), depth.saturating_sub(1));
                self.op("CompositeConstruct", ty, operands)
            }
        }
    }

    fn swizzle(&mut self, scalar: Scalar, lanes: u32, depth: u32) -> String {
        let ty = Ty::Lanes(scalar, lanes);
        let [first, second] = [(); 2].map(|()| self.rng.u32(2..=4));
        let vector = self.expression(&Ty::Lanes(scalar, first), depth);
        if lanes == 1 && self.one_in(3) {
            let index = self.index_below(first);
            return self.op("VectorExtractDynamic", ty, format!("{vector} {index}"));
        }
        if lanes == 1 {
            let lane = self.rng.u32(..first);
            return self.op("CompositeExtract", ty, format!("{vector} {lane}"));
        }
        let other = self.expression(&Ty::Lanes(scalar, second), 0);
        let mask: Vec<String> =
            (0..lanes).map(|_| self.rng.u32(..first + second).to_string()).collect();
        self.op("VectorShuffle", ty, format!("{vector} {other} {}", mask.join(" ")))
    }

    fn integer_scalar(&mut self) -> Scalar {
        match self.program.random_scalar(&mut self.rng) {
            Scalar::Bool | Scalar::Float => Scalar::Uint,
            integer => integer,
        }
    }

    fn boolean(&mut self, lanes: u32, depth: u32) -> String {
        let style = self.program.style;
        let ty = &Ty::Lanes(Scalar::Bool, lanes);
        let floats = &Ty::Lanes(Scalar::Float, lanes);
        let relation = self.pick(&["LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual"]);
        let (name, operands) = match self.rng.u8(..12) {
            0 => ("LogicalNot".into(), self.operands(&[ty], depth)),
            1 | 2 => {
                let name = self.pick(&["And", "Or", "Equal", "NotEqual"]);
                (format!("Logical{name}"), self.operands(&[ty, ty], depth))
            }
            3 if lanes == 1 => {
                let vector = Ty::Lanes(Scalar::Bool, self.rng.u32(2..=4));
                (self.pick(&["Any", "All"]).into(), self.operands(&[&vector], depth))
            }
            4 if lanes == 1 && !style.has_switches => {
                ("GroupNonUniformElect".into(), "%uint_3".into())
            }
            5 if style.has_decisive_floats => {
                (self.pick(&["IsNan", "IsInf"]).into(), self.operands(&[floats], depth))
            }
            6..9 if style.has_decisive_floats => {
                let order = self.pick(&["FOrd", "FUnord"]);
                let relation = self.pick(&[relation, relation, "Equal", "NotEqual"]);
                (format!("{order}{relation}"), self.operands(&[floats, floats], depth))
            }
            _ => {
                let integers = &Ty::Lanes(self.integer_scalar(), lanes);
                let names = [
                    format!("S{relation}"),
                    format!("U{relation}"),
                    "IEqual".into(),
                    "INotEqual".into(),
                ];
                (self.pick(&names), self.operands(&[integers, integers], depth))
            }
        };
        self.op(&name, ty, operands)
    }

    fn integer(&mut self, scalar: Scalar, lanes: u32, depth: u32) -> String {
        let ty = &Ty::Lanes(scalar, lanes);
        // Most operations take either sign.
        let other = match scalar {
            Scalar::Int | Scalar::Uint if self.one_in(4) => self.pick(&[Scalar::Int, Scalar::Uint]),
            _ => scalar,
        };
        let any_sign = &Ty::Lanes(other, lanes);
        let style = self.program.style;
        let (name, operands) = match self.rng.u8(..18) {
            0 => (self.pick(&["Not", "SNegate", "CopyObject"]), self.operands(&[ty], depth)),
            1 => return self.quotient(scalar, lanes, depth),
            2 | 3 => {
                let value = self.expression(any_sign, depth);
                let amount = self.masked(Scalar::Uint, lanes, scalar.width() - 1);
                let names = ["ShiftLeftLogical", "ShiftRightLogical", "ShiftRightArithmetic"];
                (self.pick(&names), format!("{value} {amount}"))
            }
            4 | 5 => {
                let from = if self.one_in(4) { Scalar::Bool } else { self.integer_scalar() };
                let value = self.expression(&Ty::Lanes(from, lanes), depth);
                return self.converted(&value, from, scalar, lanes);
            }
            6 => {
                let name = self.pick(&["SMin", "SMax", "UMin", "UMax"]);
                ("ExtInst", format!("%glsl {name} {}", self.operands(&[ty, ty], depth)))
            }
            7 if scalar.width() == 32 => {
                let name = self.pick(&["SAbs", "SSign", "FindILsb", "FindUMsb", "FindSMsb"]);
                ("ExtInst", format!("%glsl {name} {}", self.operands(&[ty], depth)))
            }
            8 if scalar.width() == 32 => {
                let [offset, count] = [(); 2].map(|()| self.masked(Scalar::Uint, 1, 15));
                let name = self.pick(&["BitFieldInsert", "BitFieldSExtract", "BitFieldUExtract"]);
                let values = vec![ty; if name == "BitFieldInsert" { 2 } else { 1 }];
                (name, format!("{} {offset} {count}", self.operands(&values, depth)))
            }
            9 if scalar.width() == 32 => {
                (self.pick(&["BitCount", "BitReverse"]), self.operands(&[ty], depth))
            }
            13 if lanes == 1 => return self.checked_shift(scalar, depth),
            10 if !style.has_switches && scalar.width() == 32 => {
                let value = self.expression(ty, depth);
                return self.subgroup_operation(ty, &value);
            }
            11 | 12 if style.has_decisive_floats => {
                let floats = &Ty::Lanes(Scalar::Float, lanes);
                let value = self.expression(floats, depth);
                let least = if scalar.is_signed() { -400 } else { 0 };
                let [low, high] = [least, 400].map(|bound| self.splat(Scalar::Float, lanes, bound));
                let clamped =
                    self.op("ExtInst", floats, format!("%glsl NClamp {value} {low} {high}"));
                (if scalar.is_signed() { "ConvertFToS" } else { "ConvertFToU" }, clamped)
            }
            _ => {
                let names =
                    ["IAdd", "IAdd", "ISub", "IMul", "BitwiseAnd", "BitwiseOr", "BitwiseXor"];
                (self.pick(&names), self.operands(&[ty, any_sign], depth))
            }
        };
        let id = self.op(name, ty, operands);
        // Only the run that shows marks heeds it, and that one may be undefined.
        if style.marks == Precision::UnlessRelaxed && scalar.width() == 32 && self.one_in(12) {
            self.decorate(&id, "RelaxedPrecision");
        }
        id
    }

    /// An integer with no bits but those of a mask.
    pub fn masked(&mut self, scalar: Scalar, lanes: u32, mask: u32) -> String {
        if self.rng.bool() {
            let value = self.rng.u32(..) & mask;
            return self.splat(scalar, lanes, value.into());
        }
        let ty = Ty::Lanes(scalar, lanes);
        let value = self.expression(&ty, 0);
        let mask = self.splat(scalar, lanes, mask.into());
        self.op("BitwiseAnd", ty, format!("{value} {mask}"))
    }

    /// The divisor is never zero, or else a branch keeps the division from it.
    fn quotient(&mut self, scalar: Scalar, lanes: u32, depth: u32) -> String {
        let ty = &Ty::Lanes(scalar, lanes);
        let names: &[&str] =
            if scalar.is_signed() { &["SDiv", "SRem", "SMod"] } else { &["UDiv", "UMod"] };
        let name = self.pick(names);
        let dividend = self.expression(ty, depth);
        let small = self.masked(scalar, lanes, 7);
        if lanes == 1 && self.rng.bool() {
            let condition = self.op("INotEqual", BOOL, format!("{small} {}", scalar.constant(0)));
            let divide = |builder: &mut Self| builder.op(name, ty, format!("{dividend} {small}"));
            return self.guarded(ty, &condition, &dividend, divide);
        }
        let offset = self.pick(&[1, 1, -9]);
        let offset = self.splat(scalar, lanes, offset);
        let divisor = self.op("IAdd", ty, format!("{small} {offset}"));
        self.op(name, ty, format!("{dividend} {divisor}"))
    }

    pub fn subgroup_operation(&mut self, ty: &Ty, value: &str) -> String {
        let (name, operands) = match self.rng.u8(..4) {
            0 => ("BroadcastFirst", value.into()),
            1 => ("IAdd", format!("ExclusiveScan {value}")),
            _ => (self.pick(&["IAdd", "BitwiseXor", "BitwiseOr"]), format!("Reduce {value}")),
        };
        self.op(&format!("GroupNonUniform{name}"), ty, format!("%uint_3 {operands}"))
    }

    fn float(&mut self, lanes: u32, depth: u32) -> String {
        let ty = &Ty::Lanes(Scalar::Float, lanes);
        let count = self.rng.u32(2..=3);
        let vector = &Ty::Lanes(Scalar::Float, count);
        let is_exact = self.program.style.has_decisive_floats;
        let (name, operands) = match self.rng.u8(..16) {
            0 => ("FNegate", self.operands(&[ty], depth)),
            1 | 2 => {
                let from = if self.one_in(4) { Scalar::Bool } else { self.integer_scalar() };
                let value = self.expression(&Ty::Lanes(from, lanes), depth);
                return self.converted(&value, from, Scalar::Float, lanes);
            }
            3 => {
                let name = self.pick(&["FAbs", "Floor", "Ceil", "Trunc", "RoundEven", "Fract"]);
                ("ExtInst", format!("%glsl {name} {}", self.operands(&[ty], depth)))
            }
            4 => {
                let name = self.pick(&["FMin", "FMax", "NMin", "NMax", "Step"]);
                ("ExtInst", format!("%glsl {name} {}", self.operands(&[ty, ty], depth)))
            }
            5 if !is_exact => {
                let name = self.pick(&["FMix", "Fma", "FClamp"]);
                ("ExtInst", format!("%glsl {name} {}", self.operands(&[ty, ty, ty], depth)))
            }
            6 if !is_exact => ("FDiv", self.operands(&[ty, ty], depth)),
            7 | 8 if lanes > 1 => ("VectorTimesScalar", self.operands(&[ty, &FLOAT], depth)),
            7 if !is_exact => ("Dot", self.operands(&[vector, vector], depth)),
            9 if lanes > 1 && !is_exact => {
                let matrix = Ty::Matrix { columns: count, rows: lanes };
                ("MatrixTimesVector", self.operands(&[&matrix, vector], depth))
            }
            10 if lanes > 1 && !is_exact => {
                let matrix = Ty::Matrix { columns: lanes, rows: count };
                ("VectorTimesMatrix", self.operands(&[vector, &matrix], depth))
            }
            _ => (self.pick(&["FAdd", "FSub", "FMul"]), self.operands(&[ty, ty], depth)),
        };
        self.float_op(name, ty, operands)
    }

    fn matrix(&mut self, columns: u32, rows: u32, depth: u32) -> String {
        let ty = &Ty::Matrix { columns, rows };
        let (name, operands) = match self.rng.u8(..4) {
            0 => {
                let matrix = self.expression(&Ty::Matrix { columns: rows, rows: columns }, depth);
                return self.op("Transpose", ty, matrix);
            }
            1 => {
                let [column, row] = [rows, columns].map(|lanes| Ty::Lanes(Scalar::Float, lanes));
                ("OuterProduct", self.operands(&[&column, &row], depth))
            }
            2 if !self.program.style.has_decisive_floats => {
                let factors = [&Ty::Matrix { columns: 2, rows }, &Ty::Matrix { columns, rows: 2 }];
                ("MatrixTimesMatrix", self.operands(&factors, depth))
            }
            _ => ("MatrixTimesScalar", self.operands(&[ty, &FLOAT], depth)),
        };
        self.float_op(name, ty, operands)
    }
}
