//! Internal. People's review: bundles, decisions and agreement.
