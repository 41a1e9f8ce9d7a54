//! Seeded random draws that are the same natively and in Wasm: a named generator, 64-bit integers and `libm`.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

pub struct Random(Xoshiro256PlusPlus);

impl Random {
    /// Each stream is independent of the others, so a resample does not depend on how many came before it.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mixed_seed = Xoshiro256PlusPlus::seed_from_u64(seed).next_u64();
        Self(Xoshiro256PlusPlus::seed_from_u64(mixed_seed ^ stream))
    }

    /// In [0, 1).
    pub fn fraction(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// The bias is at most `bound` in 2^64.
    pub fn below(&mut self, bound: usize) -> usize {
        let (drawn, bound) = (self.0.next_u64(), bound as u64);
        // The same product in halves, since Wasm has no wide multiplication.
        if cfg!(target_pointer_width = "32") {
            return (((drawn >> 32) * bound + (((drawn & 0xffff_ffff) * bound) >> 32)) >> 32) as usize;
        }
        ((u128::from(drawn) * u128::from(bound)) >> 64) as usize
    }

    /// Two draws from one. Their bias is at most `bound` in 2^32.
    pub fn two_below(&mut self, bound: u32) -> [usize; 2] {
        let drawn = self.0.next_u64();
        [drawn >> 32, drawn & 0xffff_ffff].map(|half| ((half * u64::from(bound)) >> 32) as usize)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.below(last + 1)));
    }
}
