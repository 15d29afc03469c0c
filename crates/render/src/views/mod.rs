//! One view for each command: its document and its JSON.

pub mod capacity;
pub mod fix;
pub mod lint;
pub mod pasted_message;
pub mod prove;
pub mod simulate;
pub mod why;
