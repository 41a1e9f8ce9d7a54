//! Internal. Finds texts that say nearly the same.
