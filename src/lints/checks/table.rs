//! Makes of the table of lints the enum `Lint`, and the code that runs each part of the table.

macro_rules! lints {
    (
        divergence { $($Divergence:ident = $divergence_code:literal in $divergence:ident,)* }
        memory { $($Memory:ident = $memory_code:literal in $memory:ident,)* }
        module { $($Module:ident = $module_code:literal in $module:ident,)* }
    ) => {
        use $crate::diagnostic::Diagnostic;
        use $crate::ir::Function;
        use $crate::lints::Outline;
        use $crate::lints::finding::Finding;
        use $crate::lints::model::FunctionModel;
        use $crate::lints::module::LintedModule;

        /// A kind of mistake that respin looks for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Lint {
            $(#[doc = concat!("`", $divergence_code, "`")] $Divergence,)*
            $(#[doc = concat!("`", $memory_code, "`")] $Memory,)*
            $(#[doc = concat!("`", $module_code, "`")] $Module,)*
        }

        impl Lint {
            /// Every lint.
            pub const ALL: [Lint; [$($divergence_code,)* $($memory_code,)* $($module_code,)*].len()] =
                [$(Lint::$Divergence,)* $(Lint::$Memory,)* $(Lint::$Module,)*];

            /// The code of its diagnostics.
            pub const fn code(self) -> &'static str {
                match self {
                    $(Lint::$Divergence => $divergence_code,)*
                    $(Lint::$Memory => $memory_code,)*
                    $(Lint::$Module => $module_code,)*
                }
            }
        }

        /// The summary of one function by each lint of the part `divergence`.
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct DivergenceLints {
            $($divergence: $divergence::Summary,)*
        }

        impl DivergenceLints {
            pub fn apply_to(function: &Function, outline: &Outline) -> bool {
                $($divergence::applies_to(function, outline))||*
            }

            pub fn check(model: &FunctionModel, findings: &mut Vec<Finding>) -> DivergenceLints {
                $(
                    model.budget.refill();
                    let $divergence = $divergence::check(model, findings);
                )*
                DivergenceLints { $($divergence,)* }
            }
        }

        /// The summary of one function by each lint of the part `memory`.
        #[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub struct MemoryLints {
            $($memory: $memory::Summary,)*
        }

        impl MemoryLints {
            pub fn check(model: &FunctionModel, findings: &mut Vec<Finding>) -> MemoryLints {
                $(
                    model.budget.refill();
                    let $memory = $memory::check(model, findings);
                )*
                MemoryLints { $($memory,)* }
            }
        }

        /// Runs the lints of the part `module`.
        pub fn check_module(module: &LintedModule) -> Vec<Diagnostic> {
            let mut diagnostics = Vec::new();
            $(
                module.budget.refill();
                diagnostics.extend($module::check(module));
            )*
            diagnostics
        }
    };
}

pub(super) use lints;
