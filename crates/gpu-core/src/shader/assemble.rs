//! Turns a [`Shader`] into one checked WGSL module. Kernels and render pipelines both start here.

use std::error::Error as _;
use std::fmt::Write;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::Shader;
use super::text::Text;
use super::tokens::{Token, closing, find, starts_with, tokenize};
use super::unroll::{Constants, Unroller};
use crate::interface::{Input, Interface};
use crate::slot::{Declaration, Declared, check_identifier};
use crate::{Error, Gpu, Result};

/// A shader with its slots declared, before a kernel adds its entry point.
pub(crate) struct Assembled<'a> {
    gpu: &'a Gpu,
    shader: &'a Shader,
    tokens: Vec<Vec<Token<'a>>>,
    inputs: Vec<Input>,
    declared: Declared,
}

/// WGSL that naga has accepted.
pub(crate) struct Checked {
    wgsl: String,
    pub(crate) module: naga::Module,
    pub(crate) info: ModuleInfo,
}

impl<'a> Assembled<'a> {
    pub(crate) fn new(gpu: &'a Gpu, shader: &'a Shader) -> Result<Self> {
        let mut declared = Declared::default();
        declared.subgroups = shader.subgroups;
        shader.types.iter().try_for_each(|ty| declared.add_type(ty))?;
        let mut inputs = Vec::new();
        for (index, (name, slot)) in shader.slots.iter().enumerate() {
            check_identifier(name)?;
            if shader.slots[..index].iter().any(|(earlier, _)| earlier == name) {
                let problem = format_args!("it has two slots named `{name}`; rename one");
                return Err(Error::invalid(format_args!("`{}`", shader.label), problem));
            }
            let first = (declared.bindings.len(), declared.params.len());
            let workgroup_size = shader.workgroup_size;
            slot.declare(&mut Declaration { gpu, name, workgroup_size, declared: &mut declared })?;
            let (bindings, params) =
                (first.0..declared.bindings.len(), first.1..declared.params.len());
            if !bindings.is_empty() || !params.is_empty() {
                inputs.push(Input { name: name.clone(), slot: slot.clone(), bindings, params });
            }
        }
        if declared.subgroups && !gpu.features().contains(wgpu::Features::SUBGROUP) {
            return Err(Error::unsupported(
                format_args!("`{}`", shader.label),
                "the SUBGROUP feature",
            ));
        }
        let tokens = shader.sources.iter().map(|source| tokenize(&source.text)).collect();
        Ok(Self { gpu, shader, tokens, inputs, declared })
    }

    pub(crate) fn uses_subgroups(&self) -> bool {
        self.declared.subgroups
    }

    /// How many parameters the function `name` takes, if the sources have one.
    pub(crate) fn arity(&self, name: &str) -> Option<usize> {
        self.tokens.iter().find_map(|tokens| {
            let at =
                (0..tokens.len()).find(|&at| starts_with(&tokens[at..], &["fn", name, "("]))?;
            // Accept an unclosed list here, so that naga reports it with its line.
            let Some(end) = closing(tokens, at + 2).filter(|&end| tokens[end].text == ")") else {
                return Some(1);
            };
            let parameters = &tokens[at..end];
            Some(parameters.iter().filter(|token| token.text == ":").count())
        })
    }

    /// Joins the sources, the slots' text and `entry`, and has naga check the whole.
    pub(crate) fn check(&self, entry: &str) -> Result<Checked> {
        let text = self.join(entry)?;
        let module = naga::front::wgsl::parse_str(&text.wgsl).map_err(|error| {
            // An unexpected end of the text is reported just past it.
            let last = text.wgsl.len() - 1;
            let mut offsets = starts(error.labels().map(|(span, _)| span));
            offsets
                .iter_mut()
                .for_each(|offset| *offset = text.wgsl.floor_char_boundary(last.min(*offset)));
            let mut message = error.message().to_owned();
            for note in error.labels().map(|(_, label)| label).take(1).chain(error.notes()) {
                if !message.contains(note) {
                    let _ = write!(message, "; {note}");
                }
            }
            text.error(&offsets, &with_advice(message))
        })?;
        let mut validator = Validator::new(ValidationFlags::all(), capabilities(self.gpu));
        let info = validator.validate(&module).map_err(|error| {
            let mut offsets = starts(error.spans().map(|(span, _)| *span));
            // naga lists the function first and the expression at fault last.
            offsets.reverse();
            let mut message = error.as_inner().to_string();
            for cause in std::iter::successors(error.as_inner().source(), |&cause| cause.source()) {
                let _ = write!(message, ": {cause}");
            }
            text.error(&offsets, &with_advice(message))
        })?;
        Ok(Checked { wgsl: text.wgsl, module, info })
    }

    /// The types of the resources, in binding order.
    pub(crate) fn bindings(&self) -> &[wgpu::BindingType] {
        &self.declared.bindings
    }

    /// The WGSL for the device, and its layout. `visibility` gives the stages of each binding.
    pub(crate) fn finish(
        self,
        checked: &Checked,
        visibility: impl Fn(u32) -> wgpu::ShaderStages,
    ) -> Result<(String, Interface)> {
        let Self { gpu, shader: Shader { label, .. }, inputs, declared, .. } = self;
        // Browsers require this directive, and naga refuses it.
        let in_browser = gpu.info().backend == wgpu::Backend::BrowserWebGpu;
        let directive = if declared.subgroups && in_browser { "enable subgroups;\n" } else { "" };
        let mut wgsl = format!("{directive}{}", checked.wgsl);
        let interface = Interface::new(gpu, label, inputs, declared, visibility)?;
        gpu.inspect(label, &mut wgsl);
        Ok((wgsl, interface))
    }

    fn join(&self, entry: &str) -> Result<Text<'a>> {
        let mut generated = String::new();
        for (name, value) in &self.shader.constants {
            check_identifier(name)?;
            let _ = writeln!(generated, "const {name} = {};", value.0);
        }
        generated += &self.declared.wgsl();
        generated += entry;
        let generated_tokens = tokenize(&generated);
        let mut constants = Constants::default();
        self.tokens.iter().chain([&generated_tokens]).for_each(|tokens| constants.collect(tokens));

        let mut text = Text::new(&self.shader.sources, generated.clone());
        let directives: Vec<_> = self.tokens.iter().map(|tokens| directives_end(tokens)).collect();
        for (source, &(_, bytes)) in directives.iter().enumerate() {
            text.push_source(source, 0..bytes);
        }
        let (source, tokens) = (text.generated_source(), &generated_tokens);
        Unroller { source, tokens, constants: &mut constants, text: &mut text }
            .copy(0..generated.len(), 0..tokens.len())?;
        // The sources come last, so that an unclosed brace is not blamed on generated text.
        for (source, (tokens, (first, start))) in self.tokens.iter().zip(directives).enumerate() {
            text.push_generated("\n");
            let end = self.shader.sources[source].text.len();
            let mut unroller =
                Unroller { source, tokens, constants: &mut constants, text: &mut text };
            unroller.copy(start..end, first..tokens.len())?;
        }
        Ok(text)
    }
}

/// Where a source's leading directives end, in tokens and in bytes. WGSL wants them all first.
fn directives_end(tokens: &[Token<'_>]) -> (usize, usize) {
    let mut end = (0, 0);
    while let Some(token) = tokens.get(end.0)
        && ["enable", "requires", "diagnostic"].contains(&token.text)
        && let Some(semicolon) = find(tokens, end.0, ";")
    {
        end = (semicolon + 1, tokens[semicolon].end());
    }
    end
}

/// Adds the cure to naga's messages for the mistakes that come from writing a kernel as plain WGSL.
fn with_advice(message: String) -> String {
    const ADVICE: [(&str, &str); 2] = [
        ("entry point cannot be called", "leave out `@compute`: the entry point is generated"),
        ("valid destination for a store", "to store to a slot, declare it with `write`"),
    ];
    match ADVICE.iter().find(|(symptom, _)| message.contains(symptom)) {
        Some((_, advice)) => format!("{message}; {advice}"),
        None => message,
    }
}

fn starts(spans: impl Iterator<Item = naga::Span>) -> Vec<usize> {
    spans.filter_map(|span| span.to_range()).map(|range| range.start).collect()
}

/// What naga may accept: every capability but the common optional ones that `gpu` lacks. A shader
/// that needs a rarer one is refused later, by wgpu.
fn capabilities(gpu: &Gpu) -> Capabilities {
    use wgpu::Features;
    let mut capabilities = Capabilities::all();
    for (capability, feature) in [
        (Capabilities::SUBGROUP, Features::SUBGROUP),
        (Capabilities::SHADER_FLOAT16, Features::SHADER_F16),
        (Capabilities::FLOAT64, Features::SHADER_F64),
        (Capabilities::SHADER_INT64, Features::SHADER_INT64),
    ] {
        capabilities.set(capability, gpu.features().contains(feature));
    }
    capabilities
}
