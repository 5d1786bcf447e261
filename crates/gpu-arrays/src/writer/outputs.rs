//! The part of a writer's definition that both kinds share.

use std::fmt::{self, Write};

use gpu_core::{Error, Result, Shader, check_limit};

use super::MAX_OUTPUT_CHANNELS;
use crate::table::{ChannelTexture, Table};
use crate::{Bundle, Channel, Packing, wgsl};

/// Checked output bundles.
#[derive(Clone, Debug)]
pub(super) struct Outputs {
    pub(super) label: String,
    pub(super) bundles: Vec<Bundle>,
}

impl Outputs {
    pub(super) fn new(bundles: &[Bundle], label: Option<&str>) -> Result<Self> {
        Bundle::check_all("the outputs of a writer", bundles)?;
        let mut outputs = Self { label: String::new(), bundles: bundles.to_vec() };
        let path = |(bundle, channel): (&Bundle, &Channel)| {
            format!("{}.{}", bundle.name(), channel.name())
        };
        let paths: Vec<_> = outputs.channels().map(path).collect();
        outputs.label = label.map_or_else(|| format!("write {}", paths.join(", ")), str::to_owned);

        let what = format_args!("the number of output channels of {outputs}");
        check_limit(what, paths.len() as u64, "MAX_OUTPUT_CHANNELS", MAX_OUTPUT_CHANNELS)?;
        if let Some(other) = bundles.iter().find(|bundle| bundle.packing() != outputs.packing()) {
            let problem = format_args!(
                "its outputs have mixed packings, {} in {} and {} in {other}; use a writer for each",
                outputs.packing().elements(),
                bundles[0],
                other.packing().elements(),
            );
            return Err(Error::invalid(&outputs, problem));
        }
        Ok(outputs)
    }

    pub(super) fn packing(&self) -> Packing {
        self.bundles[0].packing()
    }

    pub(super) fn channels(&self) -> impl Iterator<Item = (&Bundle, &Channel)> {
        self.bundles.iter().flat_map(|bundle| bundle.channels().iter().map(move |c| (bundle, c)))
    }

    /// The texture in `table` for each channel.
    pub(super) fn textures<'a>(&'a self, table: &'a Table) -> Result<Vec<&'a ChannelTexture>> {
        self.bundles.iter().flat_map(|bundle| table.fitting(bundle.name(), bundle)).collect()
    }

    /// Joins a writer's entry point to the user's function.
    ///
    /// `entry` calls `range_texels_(n)` for texel `n` of the range, whose `at`, `count` and `first`
    /// are the parameter `range_`. `attribute` gives the attribute of each member of `Texels`.
    pub(super) fn shader(
        &self,
        entry: String,
        function: &Shader,
        attribute: impl Fn(usize) -> String,
    ) -> Shader {
        let (mut members, mut values) = (String::new(), String::new());
        for (index, (bundle, channel)) in self.channels().enumerate() {
            let member = format!("{}_{}", bundle.name(), channel.name());
            let ty = wgsl::texel_type(channel);
            let _ = writeln!(members, "    {}{member}: {ty},", attribute(index));
            let value = wgsl::keep_first(channel, &format!("whole.{member}"), "live");
            let _ = writeln!(values, "        {value},");
        }
        let packing = self.packing().elements();
        let glue = format!(
            "struct Texels {{\n{members}}}
fn range_texels_(n: u32) -> Texels {{
    let live = params.range_.y - n * {packing}u;
    let whole: Texels = texels(params.range_.z + n * {packing}u); // the writer's shader defines `fn texels(index: u32) -> Texels`
    return Texels(\n{values}    );
}}"
        );
        Shader::new(&self.label, entry)
            .source(&self.label, glue)
            .include(function)
            .param::<[u32; 3]>("range_")
    }
}

impl fmt::Display for Outputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "writer `{}`", self.label)
    }
}
