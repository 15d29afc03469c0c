//! The flags that shape the world and pick targets in it.
