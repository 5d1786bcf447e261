//! Pieces of the WGSL that readers, stores and writers generate for a channel.

use crate::Channel;
use crate::layout::{STRIPS, WIDTH};

/// Declares `arrays_locate_texel_`.
pub(crate) fn layout() -> String {
    let (row, layer, functions) = (WIDTH.ilog2(), STRIPS.ilog2(), include_str!("layout.wgsl"));
    format!("const ARRAYS_ROW_SHIFT_ = {row}u;\nconst ARRAYS_LAYER_SHIFT_ = {layer}u;\n{functions}")
}

/// The WGSL type of one element, such as `f32` or `vec2<u32>`.
pub(crate) fn element_type(channel: &Channel) -> String {
    vector(channel, channel.format().components())
}

/// The WGSL type of all the elements in one texel.
pub(crate) fn texel_type(channel: &Channel) -> String {
    vector(channel, channel.texel_components())
}

fn vector(channel: &Channel, components: u32) -> String {
    let scalar = channel.format().scalar();
    if components == 1 { scalar.to_owned() } else { format!("vec{components}<{scalar}>") }
}

/// WGSL for the texel `value` with all but its first `remaining` elements set to zero. Both
/// arguments are WGSL expressions.
pub(crate) fn zero_past(channel: &Channel, value: &str, remaining: &str) -> String {
    let (components, ty) = (channel.texel_components(), texel_type(channel));
    let is_kept = if channel.packing().elements() == 1 {
        format!("{remaining} > 0u")
    } else {
        let element = |component| format!("{}u", component / channel.format().components());
        let elements: Vec<_> = (0..components).map(element).collect();
        format!("vec{components}u({remaining}) > vec{components}u({})", elements.join(", "))
    };
    format!("select({ty}(), {value}, {is_kept})")
}

/// WGSL for how many of the first `elements` elements lie in texel `texel` or after it. It gives 0,
/// rather than wrapping around, for a texel past the end.
pub(crate) fn remaining_elements(channel: &Channel, elements: &str, texel: &str) -> String {
    let packing = channel.packing().elements();
    format!("select(0u, {elements} - {texel} * {packing}u, {texel} <= {elements} / {packing}u)")
}
