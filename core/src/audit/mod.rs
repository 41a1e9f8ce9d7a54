//! Internal. Looks for shortcuts and leaks in a release.
