//! Files and pasted text, turned into the model.
