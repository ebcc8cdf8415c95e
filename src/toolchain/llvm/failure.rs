//! Why a conversion has no result.

use crate::diagnostic::Message;
use crate::toolchain::Stopped;

/// A message about the input as a whole.
pub type ToolMessage = Message<()>;

pub enum Failure {
    Stopped,
    Error(ToolMessage),
}

impl From<Stopped> for Failure {
    fn from(Stopped: Stopped) -> Failure {
        Failure::Stopped
    }
}

impl From<ToolMessage> for Failure {
    fn from(message: ToolMessage) -> Failure {
        Failure::Error(message)
    }
}
