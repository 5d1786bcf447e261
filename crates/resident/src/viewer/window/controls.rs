//! The panel's rows as egui widgets.

use eframe::egui::{self, Color32, RichText, Ui};

use super::job::Job;
use crate::viewer::Notice;
use crate::viewer::files::Role;
use crate::viewer::panel::{Control, Input, Row, Section};

const ACCENT: Color32 = Color32::from_rgb(58, 108, 188);
const ERROR: Color32 = Color32::from_rgb(255, 140, 120);
/// The most buttons side by side.
const COLUMNS: usize = 3;

/// What the user asked for.
pub(super) enum Action {
    Input(Input),
    Open(Role),
    /// The notice with this index.
    Dismiss(usize),
    Cancel,
}

pub(super) fn set_style(window: &egui::Context) {
    window.set_theme(egui::Theme::Dark);
    window.all_styles_mut(|style| {
        style.spacing.item_spacing = egui::vec2(6.0, 7.0);
        style.spacing.button_padding = egui::vec2(6.0, 4.0);
        style.visuals.panel_fill = Color32::from_rgb(28, 31, 38);
        style.visuals.selection.bg_fill = ACCENT;
        style.visuals.selection.stroke.color = Color32::WHITE;
        style.visuals.slider_trailing_fill = true;
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(185);
    });
}

pub(super) fn show(
    ui: &mut Ui,
    rows: &[Row],
    notices: &[Notice],
    job: Option<&Job>,
) -> Option<Action> {
    let mut actions = Vec::new();
    let section = |ui: &mut Ui, section| -> Vec<_> {
        rows.iter().filter(|row| row.section == section).filter_map(|row| widget(ui, row)).collect()
    };
    let frame = egui::Frame::side_top_panel(ui.style()).inner_margin(14);
    egui::Panel::left("controls").exact_size(320.0).frame(frame).resizable(false).show(ui, |ui| {
        let title = RichText::new("Resident").size(22.0).color(Color32::WHITE);
        let (_, open) = egui::Sides::new().show(ui, |ui| ui.label(title), |ui| ui.button("Open…"));
        actions.extend(open.clicked().then_some(Action::Open(Role::Any)));
        actions.extend(section(ui, Section::Tabs));
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            if let Some((text, fraction)) = job.and_then(Job::progress) {
                actions
                    .extend(closable(ui, RichText::new(text), "Cancel").then_some(Action::Cancel));
                ui.add(egui::ProgressBar::new(fraction).desired_height(6.0).animate(true));
            }
            for (index, Notice { text, is_error }) in notices.iter().enumerate() {
                let text =
                    RichText::new(text).color(if *is_error { ERROR } else { Color32::WHITE });
                actions.extend(closable(ui, text, "Dismiss").then_some(Action::Dismiss(index)));
            }
            for part in [Section::Quick, Section::Controls, Section::Readings] {
                ui.separator();
                actions.extend(section(ui, part));
            }
            ui.collapsing("Details", |ui| actions.extend(section(ui, Section::Details)));
            section(ui, Section::Hint);
        });
    });
    actions.pop()
}

/// Returns whether the button beside `text` was pressed.
fn closable(ui: &mut Ui, text: RichText, button: &str) -> bool {
    egui::Sides::new()
        .shrink_left()
        .wrap()
        .show(ui, |ui| ui.label(text), |ui| ui.button(button))
        .1
        .clicked()
}

fn widget(ui: &mut Ui, Row { label, section, control }: &Row) -> Option<Action> {
    let input =
        |part, value, is_held| Action::Input(Input { label: label.clone(), part, value, is_held });
    let pressed = |part| input(part, 0.0, false);
    let heading = |ui: &mut Ui, text: &str| {
        let text = RichText::new(text).color(Color32::WHITE);
        egui::Sides::new().height(14.0).shrink_right().truncate().show(
            ui,
            |ui| ui.label(label),
            |ui| ui.label(text),
        );
    };
    match control {
        Control::Choice { options, selected } => {
            if !matches!(section, Section::Tabs | Section::Quick) {
                heading(ui, "");
            }
            buttons(ui, options, *selected).map(pressed)
        }
        Control::Buttons { options } => {
            if options.len() > 2 {
                heading(ui, "");
            }
            buttons(ui, options, None).map(pressed)
        }
        Control::Files { options } => {
            heading(ui, "");
            let names: Vec<_> = options.iter().map(|(name, _)| *name).collect();
            buttons(ui, &names, None).map(|index| Action::Open(options[index].1))
        }
        Control::Stepper { text, enabled } => {
            let step = |ui: &mut Ui, part: usize| {
                let button = egui::Button::new(["−", "+"][part]).min_size(egui::vec2(28.0, 0.0));
                ui.add_enabled(enabled[part], button).clicked().then_some(part)
            };
            let steps = |ui: &mut Ui| {
                let up = step(ui, 1);
                ui.colored_label(Color32::WHITE, text);
                step(ui, 0).or(up)
            };
            egui::Sides::new().show(ui, |ui| ui.label(label), steps).1.map(pressed)
        }
        Control::Slider { text, values, min, max } => {
            heading(ui, text);
            ui.spacing_mut().slider_width = ui.available_width();
            let slid = values.iter().enumerate().filter_map(|(part, &(mut value))| {
                let slider = egui::Slider::new(&mut value, *min..=*max).show_value(false);
                let response = ui.add(slider.clamping(egui::SliderClamping::Edits));
                (response.changed() || response.drag_stopped())
                    .then(|| input(part, value, response.dragged()))
            });
            slid.last()
        }
        Control::Toggle { on } => ui.checkbox(&mut { *on }, label).changed().then(|| pressed(0)),
        Control::Reading { text } => {
            heading(ui, text);
            None
        }
        Control::Note => {
            ui.label(RichText::new(label).size(11.5).color(Color32::from_gray(135)));
            None
        }
    }
}

/// Rows of equal buttons. Returns the index of the one that was pressed.
fn buttons(ui: &mut Ui, names: &[&str], selected: Option<usize>) -> Option<usize> {
    let across = if selected.is_some() { names.len() } else { COLUMNS };
    let mut pressed = None;
    for (first, names) in (0..).step_by(across).zip(names.chunks(across)) {
        ui.columns(names.len(), |columns| {
            for ((index, name), ui) in (first..).zip(names).zip(columns) {
                ui.spacing_mut().button_padding.x = 2.0;
                let button = egui::Button::new(*name).selected(Some(index) == selected).truncate();
                if ui.add_sized([ui.available_width(), 24.0], button).clicked() {
                    pressed = Some(index);
                }
            }
        });
    }
    pressed
}
