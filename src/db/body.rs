//! How long a pass's result on a function stays in memory.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::ir::Function;

/// A function between two passes.
pub enum Body {
    Kept(Arc<Function>),
    /// Only the next pass reads it, and then frees it. The passes that follow reuse that memory,
    /// which is much quicker than to get fresh pages from the system.
    Passing(Mutex<Option<Arc<Function>>>),
}

impl Body {
    pub fn passing(function: Arc<Function>) -> Body {
        Body::Passing(Mutex::new(Some(function)))
    }

    /// For anyone but the next pass.
    pub fn kept(&self) -> &Arc<Function> {
        match self {
            Body::Kept(function) => function,
            Body::Passing(_) => {
                panic!("a database for one build keeps no bodies between optimisations")
            }
        }
    }

    /// For the next pass.
    pub fn lend(&self) -> Arc<Function> {
        match self {
            Body::Kept(function) => function.clone(),
            Body::Passing(function) => function.lock().clone().expect("the next pass runs once"),
        }
    }

    /// Says that the next pass has finished.
    pub fn release(&self) {
        if let Body::Passing(function) = self {
            function.lock().take();
        }
    }
}

impl Clone for Body {
    fn clone(&self) -> Body {
        Body::Kept(self.lend())
    }
}

impl PartialEq for Body {
    fn eq(&self, other: &Body) -> bool {
        matches!((self, other), (Body::Kept(left), Body::Kept(right)) if left == right)
    }
}
