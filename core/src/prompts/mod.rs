//! Internal. Gold-free prompts for a release.
