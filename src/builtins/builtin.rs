//! One overload of one operation, as a symbol names it.

use std::fmt;

use super::prototype::{Binding, Prototype};
use super::row::Spelling;
use super::template::NameFacts;
use super::{
    Availability, Convergence, Dialect, Element, Extent, Feature, MemoryUse, Operation, Param,
    Rounding, Scope, SpirvOp, Variance,
};
use crate::ir::{MathIntrinsic, SignatureData, Target, Type};

/// Every overload that some symbol has turned out to name. Like symbols, they are never freed.
static OVERLOADS: boxcar::Vec<Overload> = boxcar::Vec::new();

/// What a symbol such as `_Z3minDv4_ii` stands for: an [`Operation`], and all that the name adds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Builtin(pub(super) u32);

pub(super) struct Overload {
    pub operation: Operation,
    pub spelling: &'static Spelling,
    /// What the source calls it.
    pub name: &'static str,
    pub facts: NameFacts,
    /// Only a name of OpenCL C has these.
    pub types: Option<MangledTypes>,
}

/// The parameters that a symbol spells, and the prototypes that they fit.
pub(super) struct MangledTypes {
    pub params: Vec<Param<'static>>,
    /// Never empty. There are several if they differ only in their address spaces.
    pub prototypes: Vec<(Prototype, Binding)>,
}

impl Builtin {
    pub(super) fn new(overload: Overload) -> Builtin {
        Builtin(OVERLOADS.push(overload) as u32)
    }

    #[inline]
    fn overload(self) -> &'static Overload {
        &OVERLOADS[self.0 as usize]
    }

    #[inline]
    pub fn operation(self) -> Operation {
        self.overload().operation
    }

    #[inline]
    pub fn dialect(self) -> Dialect {
        self.overload().spelling.dialect
    }

    /// What the source calls it, for messages: `vload4`, `read_pipe`.
    pub fn name(self) -> &'static str {
        self.overload().name
    }

    /// The parameters that its mangled name spells. Only [`Dialect::OpenCl`] has any.
    pub fn params(self) -> &'static [Param<'static>] {
        self.overload().types.as_ref().map_or(&[], |types| &types.params)
    }

    /// The type that it works on, which tells a signed `min` from an unsigned one.
    pub fn element(self) -> Option<Element> {
        let Overload { types, facts, .. } = self.overload();
        let bound = types.iter().flat_map(|it| &it.prototypes).find_map(|(_, it)| it.element);
        bound.or(facts.element).or_else(|| self.params().first()?.element())
    }

    /// The type that a conversion gives.
    pub fn converted_element(self) -> Option<Element> {
        self.overload().facts.result
    }

    /// Whether a conversion has `_sat`.
    pub fn saturates(self) -> bool {
        self.overload().facts.saturates
    }

    pub fn rounding(self) -> Option<Rounding> {
        self.overload().facts.rounding
    }

    /// Whether a group operation reduces or scans. In [`Dialect::Spirv`] an argument tells.
    pub fn extent(self) -> Option<Extent> {
        self.overload().facts.extent
    }

    /// The dimension that a query's name holds, as `tid.x` does. Otherwise its argument is one.
    pub fn dimension(self) -> Option<u32> {
        self.overload().facts.dimension
    }

    /// The intrinsic that it is, among those that the rules know.
    #[inline]
    pub fn math_intrinsic(self) -> Option<MathIntrinsic> {
        self.overload().spelling.math
    }

    pub fn availability(self) -> Availability {
        self.overload().spelling.availability
    }

    /// The part of OpenCL C 2.0 that this name belongs to, if 1.2 lacks it.
    pub fn feature(self) -> Option<Feature> {
        self.overload().spelling.feature
    }

    pub fn memory_use(self) -> MemoryUse {
        let is_read_write =
            |param: &Param| matches!(param, Param::Named(it) if it.ends_with("_rw"));
        match (self.operation().row().memory, self.dialect()) {
            _ if self.operation() == Operation::ReadImage
                && self.params().iter().any(is_read_write) =>
            {
                MemoryUse::Shared
            }
            // SPIR-V has the pointers of these at other positions.
            (MemoryUse::GroupCopy, Dialect::Spirv) => MemoryUse::Shared,
            (MemoryUse::VectorLoad(_) | MemoryUse::VectorStore(_), Dialect::Spirv) => {
                MemoryUse::AsDeclared
            }
            (memory, _) => memory,
        }
    }

    /// The position of the value that an atomic stores, adds and so on.
    pub fn atomic_operand(self) -> usize {
        // SPIR-V's scope and semantics come before it.
        if self.dialect() == Dialect::Spirv { 3 } else { 1 }
    }

    pub fn convergence(self) -> Convergence {
        self.operation().row().convergence
    }

    /// The group among which a convergent call takes place. `first_argument` is that of the call, if
    /// it is a constant: SPIR-V passes the scope there.
    pub fn scope(self, first_argument: Option<u64>) -> Option<Scope> {
        use rspirv::spirv::Scope as Spirv;
        if matches!(self.convergence(), Convergence::None | Convergence::Unknown) {
            return None;
        }
        let stated = self.overload().facts.scope.or(self.operation().row().scope);
        if stated.is_some() || self.dialect() != Dialect::Spirv {
            return stated.or(Some(Scope::WorkGroup));
        }
        match Spirv::from_u32(first_argument?.try_into().ok()?)? {
            Spirv::Workgroup => Some(Scope::WorkGroup),
            Spirv::Subgroup => Some(Scope::SubGroup),
            _ => None,
        }
    }

    /// The group whose work-items must all reach a call. See [`Builtin::scope`] for the argument.
    pub fn collective_scope(self, first_argument: Option<u64>) -> Option<Scope> {
        self.scope(first_argument).filter(|_| self.convergence() == Convergence::All)
    }

    pub fn variance(self) -> Variance {
        let row = self.operation().row();
        match self.extent() {
            Some(Extent::Reduce) if row.variance == Variance::Unknown => Variance::SharedByScope,
            Some(Extent::InclusiveScan | Extent::ExclusiveScan) => Variance::PerWorkItem,
            _ => row.variance,
        }
    }

    /// Whether each lane of the result depends only on the same lane of the arguments.
    pub fn is_lanewise(self) -> bool {
        self.operation().row().is_lanewise
    }

    /// Whether it tells a work-item its place in the launch, or the launch's shape.
    pub fn is_work_item_query(self) -> bool {
        self.operation().row().is_work_item_query
    }

    /// Whether it is `llvm.lifetime.start` or `llvm.lifetime.end`.
    #[inline]
    pub fn is_lifetime_marker(self) -> bool {
        matches!(self.operation(), Operation::LifetimeStart | Operation::LifetimeEnd)
    }

    /// Whether it is an intrinsic that Intel's driver provides, and LLVM does not.
    pub fn is_intel_intrinsic(self) -> bool {
        self.dialect() == Dialect::Llvm && self.overload().spelling.name.starts_with("genx.")
    }

    /// Whether it is a builtin of OpenCL C 1.2 that later versions also give a generic pointer.
    pub fn has_generic_overload(self) -> bool {
        use MemoryUse::{SecondResult, VectorLoad, VectorStore};
        self.dialect() == Dialect::OpenCl
            && (matches!(self.memory_use(), VectorLoad(_) | VectorStore(_) | SecondResult { .. })
                || self.operation() == Operation::WaitGroupEvents)
    }

    /// The instruction or variable that stands for this overload in SPIR-V, if one does.
    pub fn spirv(self) -> Option<SpirvOp> {
        use MathIntrinsic::{UAddSat, UMax, UMin, USubSat};
        if let Some(spelled) = self.overload().facts.opcode {
            return Some(spelled);
        }
        self.operation().row().spirv.choose(|| match self.math_intrinsic() {
            Some(UMin | UMax | UAddSat | USubSat) => Some(Element::UInt),
            Some(_) => Some(Element::Int),
            None => self.element(),
        })
    }

    /// Whether code may be removed, moved or folded on the table's word. That takes a signature
    /// that was checked, and a module in which the name cannot be some other language's.
    pub fn is_certain_on(self, target: &Target) -> bool {
        match self.dialect() {
            Dialect::OpenCl => target.is_opencl(),
            Dialect::Llvm => true,
            Dialect::Spirv | Dialect::Intel | Dialect::Runtime => false,
        }
    }

    /// Whether these are the types that OpenCL C gives it, with no vector passed as something else.
    pub fn is_called_directly(self, result: Type, arguments: &[Type]) -> bool {
        let mut prototypes = self.overload().types.iter().flat_map(|types| &types.prototypes);
        prototypes.any(|(prototype, binding)| prototype.has_exactly(*binding, result, arguments))
    }

    /// This overload of OpenCL C, if it is one where `size_t` has so many bits.
    pub fn declaration(self, size_bits: u32) -> Option<super::Declaration> {
        let MangledTypes { params, prototypes } = self.overload().types.as_ref()?;
        let mut instances =
            prototypes.iter().map(|(it, binding)| it.instantiate(*binding, size_bits));
        let (result, _) = instances.find(|(_, lists)| lists.contains(params))?;
        let (name, availability) = (self.name().into(), self.availability());
        Some(super::Declaration { name, result, params: params.clone(), availability })
    }

    /// Whether a function of this type can be it.
    pub(super) fn has_type(self, signature: &SignatureData, target: &Target) -> bool {
        let Some(MangledTypes { params, prototypes }) = &self.overload().types else { return true };
        prototypes.iter().any(|(it, binding)| it.has_type(*binding, params, signature, target))
    }
}

impl Operation {
    /// What stands for it in SPIR-V where it works on that type.
    pub fn spirv_on(self, element: Element) -> Option<SpirvOp> {
        self.row().spirv.choose(|| Some(element))
    }
}

impl fmt::Debug for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?} as `{}`", self.operation(), self.name())
    }
}
