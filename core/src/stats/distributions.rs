//! Two-sided tails of the normal and Student's distribution. `libm` gives the same digits on every platform.

use std::f64::consts::SQRT_2;

pub fn normal_tail(z: f64) -> f64 {
    libm::erfc(z / SQRT_2)
}

pub fn student_tail(t: f64, degrees: f64) -> f64 {
    incomplete_beta(degrees / 2.0, 0.5, degrees / (degrees + t * t))
}

/// Where a falling function of the positive numbers comes down to `level`.
pub fn crossing(falling: impl Fn(f64) -> f64, level: f64) -> f64 {
    let mut high = 1.0;
    while high < 1e300 && falling(high) > level {
        high *= 2.0;
    }
    let mut low = if high > 1.0 { high / 2.0 } else { 0.0 };
    for _ in 0..60 {
        let middle = (low + high) / 2.0;
        *if falling(middle) > level { &mut low } else { &mut high } = middle;
    }
    high
}

/// The regularised function, by its continued fraction (DLMF 8.17.22), which is summed from its far end.
fn incomplete_beta(a: f64, b: f64, x: f64) -> f64 {
    if x > (a + 1.0) / (a + b + 2.0) {
        return 1.0 - incomplete_beta(b, a, 1.0 - x);
    }
    let numerator = |term: u32| {
        let m = f64::from(term / 2);
        match term % 2 {
            0 => m * (b - m) * x / ((a + 2.0 * m - 1.0) * (a + 2.0 * m)),
            _ => -(a + m) * (a + b + m) * x / ((a + 2.0 * m) * (a + 2.0 * m + 1.0)),
        }
    };
    let fraction = (1..=200).rev().fold(1.0, |rest, term| 1.0 + numerator(term) / rest);
    let ln_beta = libm::lgamma(a) + libm::lgamma(b) - libm::lgamma(a + b);
    libm::exp(a * libm::log(x) + b * libm::log1p(-x) - ln_beta) / (a * fraction)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values are SciPy's.
    #[test]
    fn tails_and_critical_values_are_those_of_the_tables() {
        for (t, degrees, tail) in TAILS {
            assert!((student_tail(t, degrees) / tail - 1.0).abs() < 1e-10, "{t} at {degrees}");
        }
        assert!((crossing(normal_tail, 0.05) - 1.959_963_984_540_054).abs() < 1e-12);
        assert!((crossing(|t| student_tail(t, 2.0), 0.05) - 4.302_652_729_749_462).abs() < 1e-9);
    }

    const TAILS: [(f64, f64, f64); 5] = [
        (0.0, 3.0, 1.0),
        (0.3, 1.0, 0.8144528418445154),
        (2.5, 2.83, 0.09277352966781353),
        (40.0, 4.0, 2.3340163226012678e-06),
        (1.7, 400.0, 0.08990828318937417),
    ];
}
