//! The options that show what passes do. They are named as in LLVM's `opt`.

use std::path::PathBuf;

use clap::Args;

use super::values::one_of;
use crate::config::PassList;
use crate::passes::{Changes, Inspection, PASSES, Remark};

const HEADING: &str = "Seeing what passes do";
const REMARKS: [(&str, Remark); 3] =
    [("inline", Remark::Inline), ("unroll", Remark::Unroll), ("promote", Remark::Promote)];

#[derive(Args, Clone)]
pub struct InspectArgs {
    /// Print each function before these passes
    #[arg(long, value_name = "A,B,...", help_heading = HEADING)]
    print_before: Vec<PassList>,
    /// Print each function after these passes
    #[arg(long, value_name = "A,B,...", help_heading = HEADING)]
    print_after: Vec<PassList>,
    /// Print each function after every pass
    #[arg(long, help_heading = HEADING)]
    print_after_all: bool,
    /// Print each function as it was read, and then what each pass changed
    #[arg(long, value_name = "FORM", num_args = 0..=1, require_equals = true)]
    #[arg(value_parser = one_of([("diff", Changes::Diff), ("full", Changes::Full)]))]
    #[arg(default_missing_value = "diff", help_heading = HEADING)]
    print_changed: Option<Changes>,
    /// Limit listings, remarks, graphs and the report's IR to these functions
    #[arg(long, value_name = "F,G,...", value_delimiter = ',', help_heading = HEADING)]
    filter_print_funcs: Vec<String>,
    /// Run only the first N optimisation steps, and list them all; -1 is no limit
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = HEADING)]
    #[arg(value_parser = clap::value_parser!(i64).range(-1..))]
    opt_bisect_limit: Option<i64>,
    /// Say what was not inlined, unrolled or promoted, and why [default: all three]
    #[arg(long, value_name = "KINDS", num_args = 0..=1, require_equals = true)]
    #[arg(value_parser = one_of(REMARKS), value_delimiter = ',', help_heading = HEADING)]
    remarks: Option<Vec<Remark>>,
    /// Write the control-flow graph of each optimised function, for Graphviz
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    pub dot_cfg: Option<PathBuf>,
    /// Write the call graph, for Graphviz
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    pub dot_callgraph: Option<PathBuf>,
}

impl InspectArgs {
    pub fn inspection(&self) -> Inspection {
        let passes =
            |lists: &[PassList]| lists.iter().flat_map(|PassList(list)| list.clone()).collect();
        let remarks = match self.remarks.as_deref() {
            Some([]) => REMARKS.map(|(_, remark)| remark).into(),
            kinds => kinds.unwrap_or_default().into(),
        };
        Inspection {
            print_before: passes(&self.print_before),
            print_after: match self.print_after_all {
                true => PASSES.iter().collect(),
                false => passes(&self.print_after),
            },
            print_changed: self.print_changed,
            remarks,
            cfg: self.dot_cfg.is_some(),
            call_graph: self.dot_callgraph.is_some(),
            bisect_limit: self.opt_bisect_limit.map(|limit| limit.try_into().unwrap_or(usize::MAX)),
            functions: self.filter_print_funcs.clone(),
        }
    }
}
