//! The same program, under the name by which kubectl finds a plugin.

include!("../main.rs");
