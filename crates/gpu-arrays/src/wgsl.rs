//! Pieces of the WGSL that readers, stores and writers generate for a channel.

use crate::Channel;
use crate::layout::{STRIPS, WIDTH};

/// Declares `arrays_place_`.
pub(crate) fn layout() -> String {
    let (row, layer, functions) = (WIDTH.ilog2(), STRIPS.ilog2(), include_str!("layout.wgsl"));
    format!("const ARRAYS_ROW_SHIFT_ = {row}u;\nconst ARRAYS_LAYER_SHIFT_ = {layer}u;\n{functions}")
}

pub(crate) fn element_type(channel: &Channel) -> String {
    vector(channel, channel.format().components())
}

pub(crate) fn texel_type(channel: &Channel) -> String {
    vector(channel, channel.texel_components())
}

fn vector(channel: &Channel, components: u32) -> String {
    let scalar = channel.format().scalar();
    if components == 1 { scalar.to_owned() } else { format!("vec{components}<{scalar}>") }
}

/// The texel `value` with all but its first `live` elements made zero; both are WGSL expressions.
pub(crate) fn keep_first(channel: &Channel, value: &str, live: &str) -> String {
    let (components, ty) = (channel.texel_components(), texel_type(channel));
    let is_live = if channel.packing().elements() == 1 {
        format!("{live} > 0u")
    } else {
        let element = |component| format!("{}u", component / channel.format().components());
        let elements: Vec<_> = (0..components).map(element).collect();
        format!("vec{components}u({live}) > vec{components}u({})", elements.join(", "))
    };
    format!("select({ty}(), {value}, {is_live})")
}

/// How many of the first `elements` elements lie in texel `texel` or after it, without overflow.
pub(crate) fn elements_from(channel: &Channel, elements: &str, texel: &str) -> String {
    let packing = channel.packing().elements();
    format!("select(0u, {elements} - {texel} * {packing}u, {texel} <= {elements} / {packing}u)")
}
