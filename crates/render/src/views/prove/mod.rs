//! The answer of `podfit prove`.
