//! What SQL shows of it.
