//! Maps values to positions, with round ticks.

use crate::protocols::metric::Unit;

#[derive(Clone, Copy)]
pub struct Axis {
    /// These are in thousandths, so that the ticks are exact.
    low: f64,
    high: f64,
    step: i64,
    pixels: (f64, f64),
}

impl Axis {
    /// It covers the values and little more. It has two ticks or more, about `spacing` apart or further.
    pub fn new(values: impl Iterator<Item = f64>, pixels: (f64, f64), spacing: f64) -> Self {
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let (low, high) = if low <= high { (low * 1000.0, high * 1000.0) } else { (0.0, 1000.0) };
        let least_step = (high - low) * spacing / (pixels.1 - pixels.0).abs();
        let mut steps = (1..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i64.pow(power)));
        let step = steps.find(|&step| step as f64 >= least_step).unwrap_or(i64::MAX);
        let tight = Self { low, high, step, pixels };
        if tight.ticks(Unit::Plain).count() > 1 {
            return tight;
        }
        let (first, last) = ((low / step as f64).floor(), (high / step as f64).ceil());
        Self { low: first * step as f64, high: last.max(first + 1.0) * step as f64, ..tight }
    }

    /// The same ticks at another place.
    pub fn at(self, pixels: (f64, f64)) -> Self {
        Self { pixels, ..self }
    }

    pub fn pixel(&self, value: f64) -> f64 {
        self.pixels.0 + (value * 1000.0 - self.low) / (self.high - self.low) * (self.pixels.1 - self.pixels.0)
    }

    /// Each tick's pixel and label. Shares are in percent, which the axis's own label says.
    pub fn ticks(&self, unit: Unit) -> impl Iterator<Item = (f64, String)> {
        let [first, last] =
            [(self.low / self.step as f64 - 1e-9).ceil(), (self.high / self.step as f64 + 1e-9).floor()];
        (first as i64..=last as i64).map(move |tick| {
            let value = (tick * self.step) as f64 / 1000.0;
            let label = if unit == Unit::Plain { value.to_string() } else { (tick * self.step / 10).to_string() };
            (self.pixel(value), label)
        })
    }
}

/// Such as `Accuracy (%)`.
pub fn with_unit(name: &str, unit: Unit) -> String {
    match unit {
        Unit::Share => format!("{name} (%)"),
        Unit::Points => format!("{name} (points)"),
        Unit::Plain => name.to_owned(),
    }
}
