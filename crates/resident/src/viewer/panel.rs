//! The controls as data. A view lists them, and the window or the page draws the list.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::files::Role;

/// What the user did to a control.
#[derive(Clone, Debug, Deserialize)]
pub(super) struct Input {
    pub(super) label: String,
    /// Which option, button or end of a span.
    pub(super) part: usize,
    /// Where a slider now is.
    pub(super) value: f32,
    /// The user has not let go, so a change that is slow to apply should wait.
    pub(super) is_held: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Section {
    Tabs,
    /// The one choice that stays visible while the controls are folded away.
    Quick,
    Controls,
    Details,
    /// The figures that always show.
    Readings,
    Hint,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum Control {
    Choice {
        options: Vec<&'static str>,
        selected: Option<usize>,
    },
    Buttons {
        options: Vec<&'static str>,
    },
    /// Buttons that ask for files.
    Files {
        options: Vec<(&'static str, Role)>,
    },
    /// Part 0 steps down, and part 1 up.
    Stepper {
        text: String,
        enabled: [bool; 2],
    },
    /// With two values, they are the ends of a span.
    Slider {
        text: String,
        values: Vec<f32>,
        min: f32,
        max: f32,
    },
    Toggle {
        on: bool,
    },
    Reading {
        text: String,
    },
    /// Text that consists of the row's label alone.
    Note,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Row {
    /// Identifies the control in an [`Input`], so it must be unique.
    pub(super) label: String,
    pub(super) section: Section,
    #[serde(flatten)]
    pub(super) control: Control,
}

/// An immediate-mode UI. Each control's method adds a row, applies the input if it has that row's
/// label, and returns whether it did.
pub(crate) struct Panel {
    pub(super) rows: Vec<Row>,
    input: Option<Input>,
    section: Section,
}

impl Panel {
    pub(super) fn new(input: Option<Input>) -> Self {
        Self { rows: Vec::new(), input, section: Section::Controls }
    }

    pub(super) fn has_input(&self) -> bool {
        self.input.is_some()
    }

    pub(super) fn is_held(&self) -> bool {
        self.input.as_ref().is_some_and(|input| input.is_held)
    }

    /// Says where the rows that follow go.
    pub(super) fn section(&mut self, section: Section) -> &mut Self {
        self.section = section;
        self
    }

    pub(super) fn choice<T: Copy + PartialEq>(
        &mut self,
        label: &str,
        value: &mut T,
        options: &[(T, &'static str)],
    ) -> bool {
        let selected = options.iter().position(|(option, _)| option == value);
        let names = options.iter().map(|(_, name)| *name).collect();
        let input = self.add(label, Control::Choice { options: names, selected });
        let chosen =
            input.and_then(|input| options.get(input.part)).filter(|(option, _)| option != value);
        chosen.map(|(option, _)| *value = *option).is_some()
    }

    /// Returns the index of the button that was pressed.
    pub(super) fn buttons(&mut self, label: &str, names: &[&'static str]) -> Option<usize> {
        self.add(label, Control::Buttons { options: names.to_vec() }).map(|input| input.part)
    }

    pub(super) fn files(&mut self, label: &str, options: &[(&'static str, Role)]) {
        self.add(label, Control::Files { options: options.to_vec() });
    }

    /// A pair of buttons that move `value` to the next lower or higher of `stops`, which are
    /// sorted.
    pub(super) fn stepper(
        &mut self,
        label: &str,
        text: String,
        value: &mut u32,
        stops: &[u32],
    ) -> bool {
        let near =
            [stops.iter().rfind(|stop| *stop < value), stops.iter().find(|stop| *stop > value)];
        let input =
            self.add(label, Control::Stepper { text, enabled: near.map(|stop| stop.is_some()) });
        input.and_then(|input| *near.get(input.part)?).map(|stop| *value = *stop).is_some()
    }

    /// `text` is the value as the user should read it. Two `values` stay in order.
    pub(super) fn slider(
        &mut self,
        label: &str,
        text: String,
        values: &mut [f32],
        range: RangeInclusive<f32>,
    ) -> bool {
        let (min, max) = range.into_inner();
        let input = self.add(label, Control::Slider { text, values: values.to_vec(), min, max });
        let Some(&Input { part, value, .. }) = input.filter(|input| input.part < values.len())
        else {
            return false;
        };
        let (below, above) =
            (values[..part].last().unwrap_or(&min), values.get(part + 1).unwrap_or(&max));
        values[part] = value.max(*below).min(*above);
        true
    }

    pub(super) fn toggle(&mut self, label: &str, value: &mut bool) -> bool {
        let pressed = self.add(label, Control::Toggle { on: *value }).is_some();
        *value ^= pressed;
        pressed
    }

    pub(super) fn reading(&mut self, label: &str, text: String) {
        self.add(label, Control::Reading { text });
    }

    pub(super) fn note(&mut self, text: &str) {
        self.add(text, Control::Note);
    }

    fn add(&mut self, label: &str, control: Control) -> Option<&Input> {
        self.rows.push(Row { label: label.to_owned(), section: self.section, control });
        self.input.as_ref().filter(|input| input.label == label)
    }
}

/// `1234567` as `1,234,567`.
pub(super) fn grouped(number: impl Into<u64>) -> String {
    match number.into() {
        small @ ..1000 => small.to_string(),
        large => format!("{},{:03}", grouped(large / 1000), large % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn touched(part: usize, value: f32) -> Panel {
        Panel::new(Some(Input { label: "a".into(), part, value, is_held: false }))
    }

    #[test]
    fn digits_are_grouped_in_threes() {
        assert_eq!([0_u32, 999, 1000, 1_002_030].map(grouped), ["0", "999", "1,000", "1,002,030"]);
    }

    #[test]
    fn a_stepper_goes_to_the_next_stop_and_no_further() {
        let step = |part, mut value| {
            touched(part, 0.0).stepper("a", String::new(), &mut value, &[10, 20, 40]);
            value
        };
        assert_eq!(
            [step(1, 10), step(1, 25), step(0, 25), step(1, 40), step(0, 10)],
            [20, 40, 20, 40, 10]
        );
    }

    #[test]
    fn the_ends_of_a_span_do_not_cross() {
        let mut span = [0.2, 0.6];
        touched(0, 0.9).slider("a", String::new(), &mut span, 0.0..=1.0);
        touched(1, 7.0).slider("a", String::new(), &mut span, 0.0..=1.0);
        assert_eq!(span, [0.6, 1.0]);
    }
}
