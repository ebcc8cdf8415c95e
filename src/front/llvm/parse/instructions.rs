//! Instructions that compute a value or end a block.

use smallvec::SmallVec;

use super::body::BodyParser;
use super::*;

impl Parser<'_> {
    #[inline]
    pub(super) fn flags(&mut self) -> Flags {
        let mut flags = Flags::empty();
        loop {
            flags |= match self.word() {
                b"inbounds" => Flags::INBOUNDS,
                b"nusw" => Flags::NUSW,
                b"nuw" => Flags::NUW,
                b"nsw" => Flags::NSW,
                b"exact" => Flags::EXACT,
                b"disjoint" => Flags::DISJOINT,
                b"nneg" => Flags::NNEG,
                b"samesign" => Flags::SAMESIGN,
                b"reassoc" => Flags::REASSOC,
                b"nnan" => Flags::NNAN,
                b"ninf" => Flags::NINF,
                b"nsz" => Flags::NSZ,
                b"arcp" => Flags::ARCP,
                b"contract" => Flags::CONTRACT,
                b"afn" => Flags::AFN,
                b"fast" => Flags::FAST,
                _ => return flags,
            };
            self.advance();
        }
    }

    /// The keyword, flags and predicate of an operation that can also be a constant expression.
    #[inline]
    pub(super) fn pure_operation(&mut self) -> Parsed<Option<(Op, Flags)>> {
        let word = self.word();
        let mut op = match word {
            b"getelementptr" => Op::Gep(Type::VOID),
            b"icmp" => Op::ICmp(IntPredicate::Eq),
            b"fcmp" => Op::FCmp(FloatPredicate::False),
            b"select" => Op::Select,
            b"fneg" => Op::FNeg,
            b"extractelement" => Op::ExtractElement,
            b"insertelement" => Op::InsertElement,
            b"shufflevector" => Op::ShuffleVector,
            b"extractvalue" => Op::ExtractValue,
            b"insertvalue" => Op::InsertValue,
            _ => {
                let binary = BinaryOp::from_keyword(word).map(Op::Binary);
                match binary.or_else(|| CastOp::from_keyword(word).map(Op::Cast)) {
                    Some(op) => op,
                    None => return Ok(None),
                }
            }
        };
        self.advance();
        let flags = self.flags();
        let predicate = match op {
            Op::ICmp(_) => self.keyword(IntPredicate::from_keyword).map(Op::ICmp),
            Op::FCmp(_) => self.keyword(FloatPredicate::from_keyword).map(Op::FCmp),
            _ => Some(op),
        };
        op = predicate.ok_or_else(|| self.expected("a predicate"))?;
        Ok(Some((op, flags)))
    }

    #[inline]
    pub(super) fn computed_type(
        &self,
        start: usize,
        op: Op,
        operands: &[TypedOperand],
    ) -> Parsed<Type> {
        result_type(op, operands).map_err(|why| self.error(TYPE_MISMATCH, self.since(start), why))
    }
}

impl BodyParser<'_, '_> {
    /// One instruction, without its result's name and its attachments.
    #[inline]
    pub fn instruction(&mut self) -> Parsed<Inst> {
        let start = self.token.start;
        let parse: fn(&mut Self) -> Parsed<Inst> = match self.word() {
            b"load" => BodyParser::load,
            b"store" => BodyParser::store,
            b"br" => BodyParser::branch,
            b"alloca" => BodyParser::alloca,
            b"call" | b"tail" | b"musttail" | b"notail" | b"invoke" | b"callbr" => {
                return self.call();
            }
            b"ret" => BodyParser::ret,
            b"phi" => BodyParser::phi,
            b"switch" => BodyParser::switch,
            b"atomicrmw" => BodyParser::atomic_rmw,
            b"cmpxchg" => BodyParser::compare_exchange,
            b"fence" => BodyParser::fence,
            _ if self.token.kind == Kind::Record => return self.debug_record(),
            _ => {
                return match self.pure_operation()? {
                    Some((op, flags)) => Ok(self.pure(start, op)?.with_flags(flags)),
                    None => self.rare_instruction(),
                };
            }
        };
        self.advance();
        parse(self)
    }

    /// Parses the operands after the first, which has type `first`, and describes them all.
    #[inline]
    fn later_operands(&mut self, op: Op, first: Type) -> Parsed<SmallVec<[TypedOperand; 4]>> {
        let mut typed: SmallVec<[_; 4]> =
            smallvec::smallvec![TypedOperand { ty: first, int: None }];
        while self.eat_operand_comma() {
            let is_index = op == Op::ExtractValue || op == Op::InsertValue && typed.len() > 1;
            let ty = if is_index {
                let index = self.member_index()?;
                self.operands.push(self.editor.constant(index));
                Type::I32
            } else {
                self.typed_operand()?
            };
            let constant = self.editor.as_const(self.operands[typed.len()]);
            typed.push(TypedOperand { ty, int: constant.and_then(Const::lane_int) });
        }
        Ok(typed)
    }

    #[inline]
    fn pure(&mut self, start: usize, mut op: Op) -> Parsed<Inst> {
        if let Op::Gep(source) = &mut op {
            *source = self.ty()?;
            self.expect(b',')?;
        }
        let first = self.typed_operand()?;
        let ty = match op {
            Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) => {
                self.expect(b',')?;
                self.operand(first)?;
                if let Op::Binary(_) = op { first } else { first.with_scalar(Type::I1) }
            }
            Op::Cast(_) => {
                self.expect_word("to")?;
                self.ty()?
            }
            _ => {
                let operands = self.later_operands(op, first)?;
                self.computed_type(start, op, &operands)?
            }
        };
        Ok(Inst::new(op, ty))
    }

    fn ret(&mut self) -> Parsed<Inst> {
        let ty = self.result_type()?;
        if ty != Type::VOID {
            self.operand(ty)?;
        }
        Ok(Inst::new(Op::Ret, Type::VOID))
    }

    fn branch(&mut self) -> Parsed<Inst> {
        if self.word() == b"label" {
            self.label_operand()?;
            return Ok(Inst::new(Op::Br, Type::VOID));
        }
        self.typed_operand()?;
        for _ in 0..2 {
            self.expect(b',')?;
            self.label_operand()?;
        }
        Ok(Inst::new(Op::CondBr, Type::VOID))
    }

    fn switch(&mut self) -> Parsed<Inst> {
        self.typed_operand()?;
        self.expect(b',')?;
        self.label_operand()?;
        self.expect(b'[')?;
        while !self.eat(b']') {
            self.typed_operand()?;
            self.expect(b',')?;
            self.label_operand()?;
        }
        Ok(Inst::new(Op::Switch, Type::VOID))
    }

    fn phi(&mut self) -> Parsed<Inst> {
        let flags = self.flags();
        let ty = self.ty()?;
        let mut has_more = self.is(b'[');
        while has_more {
            self.expect(b'[')?;
            self.operand(ty)?;
            self.expect(b',')?;
            self.operand(Type::LABEL)?;
            self.expect(b']')?;
            has_more = self.eat_operand_comma();
        }
        Ok(Inst::new(Op::Phi, ty).with_flags(flags))
    }

    pub fn label_list(&mut self) -> Parsed<()> {
        self.expect(b'[')?;
        self.operand_list(b']', BodyParser::label_operand)
    }

    /// `unwind to caller` or `unwind label %name`; true for the first.
    fn unwind_target(&mut self) -> Parsed<bool> {
        self.expect_word("unwind")?;
        if self.eat_word("to") {
            self.expect_word("caller").map(|()| true)
        } else {
            self.label_operand().map(|()| false)
        }
    }

    /// `within %pad` or `from %pad`
    fn pad(&mut self, preposition: &str) -> Parsed<()> {
        self.expect_word(preposition)?;
        self.operand(Type::TOKEN)
    }

    fn rare_instruction(&mut self) -> Parsed<Inst> {
        use Op::*;
        const RARE: [Op; 11] = [
            Unreachable,
            Freeze,
            VaArg,
            IndirectBr,
            Resume,
            LandingPad,
            CatchPad,
            CleanupPad,
            CatchSwitch,
            CatchRet,
            CleanupRet,
        ];
        let op = self.keyword(|word| RARE.into_iter().find(|op| op.keyword().as_bytes() == word));
        let is_block_end = matches!(self.token.kind, Kind::Label | Kind::Mark(b'}'));
        let wanted =
            if is_block_end { "a terminator such as `br` or `ret`" } else { "an instruction" };
        let mut inst = Inst::new(op.ok_or_else(|| self.expected(wanted))?, Type::VOID);
        match inst.op {
            Freeze => inst.ty = self.typed_operand()?,
            Resume => drop(self.typed_operand()?),
            VaArg => {
                self.typed_operand()?;
                self.expect(b',')?;
                inst.ty = self.ty()?;
            }
            IndirectBr => {
                self.typed_operand()?;
                self.expect(b',')?;
                self.label_list()?;
            }
            LandingPad => {
                inst.ty = self.ty()?;
                inst.flags.set(Flags::CLEANUP, self.eat_word("cleanup"));
                while let word @ (b"catch" | b"filter") = self.word() {
                    let start = self.token.start;
                    self.advance();
                    // Only its type tells later which kind a clause is.
                    if self.typed_operand()?.is_aggregate() != (word == b"filter") {
                        let message = "`filter` takes an array, and `catch` does not";
                        return Err(self.error(TYPE_MISMATCH, self.since(start), message));
                    }
                }
            }
            CatchPad | CleanupPad => {
                inst.ty = Type::TOKEN;
                self.pad("within")?;
                self.expect(b'[')?;
                self.operand_list(b']', |body| body.typed_operand().map(drop))?;
            }
            CatchSwitch => {
                inst.ty = Type::TOKEN;
                self.pad("within")?;
                self.label_list()?;
                inst.flags.set(Flags::TO_CALLER, self.unwind_target()?);
            }
            CatchRet => {
                self.pad("from")?;
                self.expect_word("to")?;
                self.label_operand()?;
            }
            CleanupRet => {
                self.pad("from")?;
                self.unwind_target()?;
            }
            _ => {}
        }
        Ok(inst)
    }
}
