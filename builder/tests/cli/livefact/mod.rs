//! `build livefact`, `collect` and `shift`.
