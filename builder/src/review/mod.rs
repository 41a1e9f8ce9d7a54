//! People's review of a build.
