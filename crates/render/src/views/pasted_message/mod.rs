//! The answer of `podfit pasted_message`.
