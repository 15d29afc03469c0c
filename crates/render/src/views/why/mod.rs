//! The answer of `podfit why`.
