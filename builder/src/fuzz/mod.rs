//! Fuzz targets for the readers. With the feature `fuzz`, libFuzzer takes the place of the command line.
//!
//! They are in this crate because it has no library. `./dev fuzz` runs them, and the tests run their seeds.
#![allow(clippy::unwrap_used, reason = "a panic is how a target reports")]

mod files;
mod targets;

/// Returns whether the input was of any use, which every seed must be.
type Target = fn(&[u8]) -> bool;

const TARGETS: [(&str, Target); 7] = [
    ("predictions", targets::predictions),
    ("releases", targets::releases),
    ("exports", targets::releases),
    ("reviews", targets::reviews),
    ("headlines", targets::headlines),
    ("dates", targets::dates),
    ("answers", targets::answers),
];

#[cfg(all(feature = "fuzz", not(test)))]
libfuzzer_sys::fuzz_target!(|bytes| {
    static CHOSEN: std::sync::LazyLock<Target> = std::sync::LazyLock::new(|| {
        // The Parquet reader turns its library's panics into errors, and libFuzzer would stop at the first.
        let abort = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !claimbench_core::input::parquet::is_reading() {
                abort(panic);
            }
        }));
        let wanted = std::env::var("CLAIMBENCH_FUZZ").unwrap_or_default();
        TARGETS.iter().find(|(name, _)| *name == wanted).expect("CLAIMBENCH_FUZZ names no target").1
    });
    CHOSEN(bytes);
});

#[cfg(test)]
mod tests {
    use std::path::Path;

    #[test]
    fn every_target_reads_its_seeds() {
        for (name, target) in super::TARGETS {
            let seeds =
                crate::system::files::entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds").join(name));
            for seed in seeds.unwrap() {
                assert!(target(&std::fs::read(&seed).unwrap()), "{}", seed.display());
            }
        }
    }
}
