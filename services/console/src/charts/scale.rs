//! An axis with round numbers on it.

const TARGET_STEPS: f64 = 4.0;

pub(super) struct Scale {
    step: f64,
    /// `lowest` and `highest` count steps from zero, which is always between them.
    lowest: i32,
    highest: i32,
}

impl Scale {
    pub(super) fn over(values: impl Iterator<Item = f64>) -> Self {
        let (least, most) = values.fold((0.0_f64, 0.0_f64), |(least, most), value| {
            (least.min(value), most.max(value))
        });
        let rough = if most > least {
            (most - least) / TARGET_STEPS
        } else {
            1.0
        };
        let power = 10_f64.powf(rough.log10().floor());
        let step = power
            * [1.0, 2.0, 5.0]
                .into_iter()
                .find(|round| round * power * 1.2 >= rough)
                .unwrap_or(10.0);
        let lowest = (least / step).floor() as i32;
        Self {
            step,
            lowest,
            highest: ((most / step).ceil() as i32).max(lowest + 1),
        }
    }

    /// How far down the plot a value is, from 0 to 1.
    pub(super) fn depth(&self, value: f64) -> f64 {
        (f64::from(self.highest) - value / self.step) / f64::from(self.highest - self.lowest)
    }

    pub(super) fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        (self.lowest..=self.highest)
            .map(|steps| f64::from(steps) * self.step)
            .map(|value| (self.depth(value), short(value)))
    }
}

/// A share of the drawing's width or height, from 0 to 1, as an SVG length.
pub(crate) fn svg_percent(share: f64) -> String {
    format!("{:.2}%", share * 100.0)
}

fn short(value: f64) -> String {
    let units = [(1e15, "P"), (1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")];
    let (size, suffix) = units
        .into_iter()
        .find(|(size, _)| value.abs() >= *size)
        .unwrap_or((1.0, ""));
    let digits = format!("{:.7}", value / size);
    format!(
        "{}{suffix}",
        digits.trim_end_matches('0').trim_end_matches('.')
    )
    .replace('-', "−")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_hold_every_value_and_zero() {
        for (values, ticks) in [
            ([3.0, 97.0], "0 50 100"),
            ([0.0, 1_850_000.0], "0 500k 1M 1.5M 2M"),
            ([-30.0, 45.0], "−40 −20 0 20 40 60"),
            ([0.1, 0.35], "0 0.1 0.2 0.3 0.4"),
            ([0.0, 0.0], "0 1"),
        ] {
            let found: Vec<_> = Scale::over(values.into_iter())
                .ticks()
                .map(|(_, label)| label)
                .collect();
            assert_eq!(found.join(" "), ticks);
        }
    }
}
