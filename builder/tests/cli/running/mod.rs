//! `prompts` and `run`.
