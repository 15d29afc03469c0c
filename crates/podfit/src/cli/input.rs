//! The flags that say what to read.
