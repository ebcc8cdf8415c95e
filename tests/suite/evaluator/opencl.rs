//! The builtins of OpenCL C that involve one work-item. Any other is an external function.

use respin::internal::ir::{Ordering, RmwOp, Type};

use super::accesses::Address;
use super::calls::Call;
use super::run::Run;
use super::value::Pointer;
use super::{Halt, Val, undefined};

/// Math functions with a second result, which goes through the last argument.
const WITH_SECOND_RESULT: &[&str] = &["fract", "frexp", "lgamma_r", "modf", "remquo", "sincos"];

/// A callee whose mangled parameters are all of OpenCL's own types.
#[derive(Clone, Copy)]
pub struct Builtin {
    pub name: &'static str,
    /// Of the first parameter's elements, or of what it points to.
    pub is_unsigned: bool,
}

impl Builtin {
    pub fn of(call: &Call) -> Option<Builtin> {
        const QUALIFIERS: &[&str] =
            &["P", "V", "K", "U7_Atomic", "U3AS1", "U3AS2", "U3AS3", "U3AS4"];
        const TYPES: &[&str] = &["12memory_order", "12memory_scope", "Dh"];
        let (name, mut rest) = split_mangled(call.name)?;
        let mut letters = Vec::new();
        while let Some(letter) = rest.chars().next() {
            let mut words = QUALIFIERS.iter().chain(TYPES);
            if let Some(after) = words.find_map(|word| rest.strip_prefix(word)) {
                rest = after;
            } else if let Some(after) = rest.strip_prefix("Dv").or(rest.strip_prefix('S')) {
                // A vector's length, or a reference to an earlier type.
                rest = split_number(after).1.strip_prefix('_')?;
            } else if "vbcahstijlmfd".contains(letter) {
                letters.push(letter);
                rest = &rest[1..];
            } else {
                return None;
            }
        }
        let is_unsigned = letters.first().is_some_and(|&letter| "htjm".contains(letter));
        Some(Builtin { name, is_unsigned })
    }

    /// The instruction or intrinsic that does the same to operands of this type.
    pub fn operation(self, name: &str, ty: Type) -> Option<&'static str> {
        let by_sign = |signed, unsigned| if self.is_unsigned { unsigned } else { signed };
        if ty.scalar().is_float() {
            let same =
                ["fabs", "floor", "ceil", "trunc", "round", "rint", "copysign", "fma", "sqrt"];
            return match name {
                "add" => Some("fadd"),
                "mul" => Some("fmul"),
                "min" | "fmin" => Some("minnum"),
                "max" | "fmax" => Some("maxnum"),
                "mad" => Some("fmuladd"),
                _ => same.into_iter().find(|&it| it == name),
            };
        }
        match name {
            "min" => Some(by_sign("smin", "umin")),
            "max" => Some(by_sign("smax", "umax")),
            "add_sat" => Some(by_sign("sadd.sat", "uadd.sat")),
            "sub_sat" => Some(by_sign("ssub.sat", "usub.sat")),
            "popcount" => Some("ctpop"),
            "clz" => Some("ctlz"),
            "ctz" => Some("cttz"),
            _ => ["add", "mul", "and", "or", "xor"].into_iter().find(|&it| it == name),
        }
    }
}

/// The name and the parameters of `_Z3minii`.
pub fn split_mangled(symbol: &str) -> Option<(&str, &str)> {
    let (length, rest) = split_number(symbol.strip_prefix("_Z")?);
    rest.split_at_checked(length.parse().ok()?)
}

fn split_number(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()))
}

impl Run<'_> {
    /// The result, unless no builtin here has that name and such arguments.
    pub fn call_builtin(&mut self, builtin: Builtin, call: &Call) -> Result<Option<Val>, Halt> {
        let name = builtin.name;
        if name.starts_with("get_") {
            return self.query(name, call);
        }
        if name.ends_with("fence") {
            return Ok(self.fence(name, call));
        }
        if name.starts_with("atom") {
            return self.atomic(builtin, call);
        }
        if name.starts_with("vload") || name.starts_with("vstore") {
            return self.vector_access(name, call);
        }
        if WITH_SECOND_RESULT.contains(&name) {
            return self.with_second_result(name, call);
        }
        self.call_pure_builtin(builtin, call)
    }

    /// A quantity that says where the work-item runs, by its name without `get` and underscores.
    /// The work-group is a row, somewhere in a grid whose dimensions all differ.
    pub fn grid(&self, quantity: &str, dimension: u64) -> Option<u64> {
        let of = |values: [u64; 3], outside| *values.get(dimension as usize).unwrap_or(&outside);
        let items = self.items.len() as u64;
        let item = self.current as u64;
        let lanes = self.launch.sub_group_size as u64;
        let local_id = of([item, 0, 0], 0);
        let local_size = of([items, 1, 1], 1);
        let group_id = of([1, 2, 3], 0);
        let groups = of([2, 4, 5], 1);
        let offset = of([0, 7, 9], 0);
        Some(match quantity {
            "localid" | "locallinearid" => local_id,
            "localsize" | "enqueuedlocalsize" => local_size,
            "groupid" => group_id,
            "numgroups" => groups,
            "globaloffset" => offset,
            "globalid" => group_id * local_size + local_id + offset,
            "globalsize" => groups * local_size,
            "globallinearid" => (3 * 4 + 2) * 2 * items + items + item,
            "workdim" => 3,
            "subgroupsize" | "maxsubgroupsize" => lanes,
            "numsubgroups" | "enqueuednumsubgroups" => items / lanes,
            "subgroupid" => item / lanes,
            "subgrouplocalid" => item % lanes,
            _ => return None,
        })
    }

    fn query(&mut self, name: &str, call: &Call) -> Result<Option<Val>, Halt> {
        let quantity = name.trim_start_matches("get").replace('_', "");
        if !call.result().is_int() || self.grid(&quantity, 0).is_none() {
            return Ok(None);
        }
        let dimension = match &call.arguments[..] {
            [] => Val::Bits(0),
            [dimension] if call.types[0] == Type::I32 => {
                self.choices.settle(Type::I32, dimension)?
            }
            _ => return Ok(None),
        };
        Ok(match dimension {
            Val::Bits(dimension) => self.grid(&quantity, dimension).map(Val::Bits),
            _ => Some(Val::Poison),
        })
    }

    /// A fence orders all memory, whatever its flags and scope.
    fn fence(&mut self, name: &str, call: &Call) -> Option<Val> {
        let ordering = match (name, &call.arguments[..]) {
            ("mem_fence", [_]) => Ordering::AcqRel,
            ("read_mem_fence", [_]) => Ordering::Acquire,
            ("write_mem_fence", [_]) => Ordering::Release,
            ("atomic_work_item_fence", [_, order, _]) => memory_order(order),
            _ => return None,
        };
        self.races.fence(self.current, ordering);
        Some(Val::Poison)
    }

    fn atomic(&mut self, builtin: Builtin, call: &Call) -> Result<Option<Val>, Halt> {
        let Some((_, full_name)) = builtin.name.split_once('_') else { return Ok(None) };
        let name = full_name.trim_start_matches("fetch_").trim_end_matches("_explicit");
        let operand_count = match name {
            "load" | "inc" | "dec" => 0,
            "cmpxchg" | "compare_exchange_strong" | "compare_exchange_weak" => 2,
            _ => 1,
        };
        if call.types.len() <= operand_count || !call.types[0].is_pointer() {
            return Ok(None);
        }
        let ordering = match call.arguments.get(1 + operand_count) {
            Some(order) => memory_order(order),
            None if call.name.contains("U7_Atomic") => Ordering::SeqCst,
            // The atomics of OpenCL 1.x order nothing.
            None => Ordering::Monotonic,
        };
        let at = Address { ordering: Some(ordering), ..call.address(0) };
        let operands = &call.arguments[1..=operand_count];
        let ty = if operand_count == 0 { call.result() } else { call.types[operand_count] };
        let by_sign = |signed, unsigned| if builtin.is_unsigned { unsigned } else { signed };
        Ok(Some(match name {
            "load" => self.load(at, ty)?,
            "init" | "store" => self.store(at, ty, &operands[0]).map(|()| Val::Poison)?,
            "inc" => self.modify(at, RmwOp::Add, ty, &Val::Bits(1))?,
            "dec" => self.modify(at, RmwOp::Sub, ty, &Val::Bits(1))?,
            "exchange" => self.modify(at, RmwOp::Xchg, ty, &operands[0])?,
            "min" if ty.is_int() => {
                self.modify(at, by_sign(RmwOp::Min, RmwOp::UMin), ty, &operands[0])?
            }
            "max" if ty.is_int() => {
                self.modify(at, by_sign(RmwOp::Max, RmwOp::UMax), ty, &operands[0])?
            }
            "cmpxchg" => {
                let (old, _) = self.compare_exchange(at, ty, &operands[0], &operands[1])?;
                old
            }
            "compare_exchange_strong" | "compare_exchange_weak" => {
                let expected = self.load(call.address(1), ty)?;
                let (old, is_replaced) = self.compare_exchange(at, ty, &expected, &operands[1])?;
                if !is_replaced {
                    self.store(call.address(1), ty, &old)?;
                }
                Val::Bits(is_replaced.into())
            }
            _ => match RmwOp::from_keyword(name.as_bytes()) {
                Some(op) if ty.is_int() || op == RmwOp::Xchg => {
                    self.modify(at, op, ty, &operands[0])?
                }
                _ => return Ok(None),
            },
        }))
    }

    /// `vloadN(offset, pointer)` and `vstoreN(vector, offset, pointer)`
    fn vector_access(&mut self, name: &str, call: &Call) -> Result<Option<Val>, Halt> {
        let (ty, offset, pointer) = match (name.trim_end_matches(char::is_numeric), &call.types[..])
        {
            ("vload", [_, _]) => (call.result(), 0, 1),
            ("vstore", [ty, _, _]) => (*ty, 1, 2),
            _ => return Ok(None),
        };
        if !ty.is_vector() || !call.types[pointer].is_pointer() {
            return Ok(None);
        }
        let Val::Pointer(base) = call.arguments[pointer] else {
            return undefined("a vector access to no object");
        };
        let size = self.layout().store_size(ty).unwrap();
        let address = base.address.wrapping_add(call.number(offset)?.wrapping_mul(size));
        let moved = Val::Pointer(Pointer { address, ..base });
        let at = Address::new(&moved, call.types[pointer]);
        if name.starts_with("vload") {
            return self.load(at, ty).map(Some);
        }
        self.store(at, ty, &call.arguments[0])?;
        Ok(Some(Val::Poison))
    }

    fn with_second_result(&mut self, name: &str, call: &Call) -> Result<Option<Val>, Halt> {
        let result = call.result();
        if !result.scalar().is_float() || !call.types.last().is_some_and(|ty| ty.is_pointer()) {
            return Ok(None);
        }
        let is_integer = matches!(name, "frexp" | "lgamma_r" | "remquo");
        let ty = if is_integer { result.with_scalar(Type::I32) } else { result };
        let second = self.uninterpreted(&format!("second of {name}"), call, ty);
        self.store(call.address(call.types.len() - 1), ty, &second)?;
        Ok(Some(self.uninterpreted(name, call, result)))
    }
}

/// clang's numbers for `memory_order`.
fn memory_order(order: &Val) -> Ordering {
    match order {
        Val::Bits(0) => Ordering::Monotonic,
        Val::Bits(2) => Ordering::Acquire,
        Val::Bits(3) => Ordering::Release,
        Val::Bits(4) => Ordering::AcqRel,
        _ => Ordering::SeqCst,
    }
}
