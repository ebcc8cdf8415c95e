//! What other tests borrow from the harness of the data files, which is the target `files`.

#[path = "../files/case.rs"]
pub mod case;
#[path = "../files/check.rs"]
pub mod check;
