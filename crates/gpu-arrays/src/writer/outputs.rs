//! What the compute and fragment writers share: their output bundles, and the WGSL that calls the
//! user's function.

use std::fmt::{self, Write};

use gpu_core::{Error, Result, Shader, check_limit};

use super::MAX_OUTPUT_CHANNELS;
use crate::table::{ChannelTexture, Table};
use crate::{Bundle, Channel, Packing, wgsl};

/// A writer's output bundles: at least one, all valid and with the same packing.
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
        self.bundles
            .iter()
            .flat_map(|bundle| table.matching_textures(bundle.name(), bundle))
            .collect()
    }

    /// Joins a writer's entry point to the user's function.
    ///
    /// `entry` calls `range_texels_(n)` for texel `n` of the range. The parameter `range_` holds
    /// the range's `at`, `count` and `first` in x, y and z. `attribute` gives the WGSL attribute of
    /// each member of `Texels`, by index.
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
            let value = wgsl::zero_past(channel, &format!("unmasked.{member}"), "remaining");
            let _ = writeln!(values, "        {value},");
        }
        let packing = self.packing().elements();
        // An error quotes the line at fault, so the comment in this WGSL tells a user what is
        // missing.
        let glue = format!(
            "struct Texels {{\n{members}}}
fn range_texels_(n: u32) -> Texels {{
    let remaining = params.range_.y - n * {packing}u;
    let unmasked: Texels = texels(params.range_.z + n * {packing}u); // the writer's shader defines `fn texels(index: u32) -> Texels`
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
