//! Collecting what a shader's slots declare.

use std::any::TypeId;
use std::fmt::Write;

use crate::batch::{HEADER_BYTES, MAX_PARAMS_BYTES};
use crate::{Element, Error, Gpu, Result, WgslType, check_limit};

/// Where a [`Slot`](super::Slot) adds itself to a shader.
///
/// In all text given here, `SLOT` stands for the slot's name.
#[derive(Debug)]
pub struct Declaration<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) name: &'a str,
    pub(crate) workgroup_size: [u32; 3],
    pub(crate) declared: &'a mut Declared,
}

/// What the slots of one shader have declared so far.
#[derive(Debug, Default)]
pub(crate) struct Declared {
    texts: Vec<String>,
    /// The WGSL of the parameters, as members of a struct.
    members: String,
    pub(crate) bindings: Vec<wgpu::BindingType>,
    pub(crate) params: Vec<ParamPlace>,
    /// The offset in bytes just past the last parameter.
    params_end: usize,
    pub(crate) subgroups: bool,
}

/// A parameter's type, and its offset in bytes in `params`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ParamPlace {
    pub(crate) offset: usize,
    pub(crate) id: TypeId,
    pub(crate) ty: WgslType,
}

impl Declared {
    pub(crate) fn params_bytes(&self) -> usize {
        self.params_end.max(HEADER_BYTES)
    }

    pub(crate) fn add_type(&mut self, ty: &WgslType) -> Result<()> {
        ty.check()?;
        let mut structs = Vec::new();
        ty.declarations(&mut structs);
        structs.into_iter().for_each(|text| self.add_text(text));
        Ok(())
    }

    fn add_text(&mut self, text: String) {
        if !self.texts.contains(&text) {
            self.texts.push(text);
        }
    }

    pub(crate) fn wgsl(&self) -> String {
        format!(
            "struct Params_ {{\n    count_source_: u32,\n    count_: u32,\n    tile_: u32,\n    tiles_: u32,\n{}}}\n\
             @group(0) @binding(0) var<uniform> params: Params_;\n{}\n",
            self.members,
            self.texts.join("\n"),
        )
    }
}

impl<'a> Declaration<'a> {
    /// The `Gpu` that the shader is being built for.
    pub fn gpu(&self) -> &'a Gpu {
        self.gpu
    }

    /// The name that the shader gave this slot.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The shader's workgroup size.
    pub fn workgroup_size(&self) -> [u32; 3] {
        self.workgroup_size
    }

    /// Adds module-scope WGSL. Text that the shader already has, to the letter, is not added again,
    /// so slots can share helper functions.
    pub fn wgsl(&mut self, text: &str) {
        self.declared.add_text(text.replace("SLOT", self.name));
    }

    /// Declares the WGSL struct of `T`, and the structs inside it.
    ///
    /// # Errors
    ///
    /// If Rust and WGSL lay `T` out differently.
    pub fn structure<T: Element>(&mut self) -> Result<()> {
        self.declared.add_type(&T::WGSL)
    }

    /// Adds a binding. `variable` is its WGSL without the attributes: `var SLOT: texture_2d<f32>`.
    pub fn binding(&mut self, ty: wgpu::BindingType, variable: &str) {
        let index = self.declared.bindings.len();
        self.declared.bindings.push(ty);
        self.wgsl(&format!("@group(1) @binding({index}) {variable};"));
    }

    /// Adds a parameter, which WGSL reads as a member of `params`: `SLOT_count`, say.
    ///
    /// # Errors
    ///
    /// If `member` is no identifier, Rust and WGSL lay `T` out differently, or the shader's
    /// parameters would take more than 4,080 bytes.
    pub fn param<T: Element>(&mut self, member: &str) -> Result<()> {
        self.place_param(member, TypeId::of::<T>(), T::WGSL)
    }

    /// Gives a kernel the `subgroup` variable, as [`Shader::subgroups`](crate::Shader::subgroups) does.
    pub fn subgroups(&mut self) {
        self.declared.subgroups = true;
    }

    pub(super) fn place_param(&mut self, member: &str, id: TypeId, ty: WgslType) -> Result<()> {
        let member = member.replace("SLOT", self.name);
        check_identifier(&member)?;
        let declared = &mut *self.declared;
        declared.add_type(&ty)?;
        // In a uniform buffer, structs and arrays start and end on 16 bytes.
        let (align, size) = if ty.is_composite() {
            (16, ty.size().next_multiple_of(16))
        } else {
            (ty.align(), ty.size())
        };
        let offset = declared.params_bytes().next_multiple_of(align);
        check_limit(
            format_args!("the size in bytes of the parameters up to `{member}`"),
            (offset + size - HEADER_BYTES) as u64,
            "parameters of one shader; put larger data in a buffer",
            (MAX_PARAMS_BYTES - HEADER_BYTES) as u64,
        )?;
        declared.params.push(ParamPlace { offset, id, ty });
        declared.params_end = offset + size;
        let _ = writeln!(declared.members, "    @align({align}) @size({size}) {member}: {ty},");
        Ok(())
    }
}

/// Names go into shader text, so each must be one identifier and nothing more.
pub(crate) fn check_identifier(name: &str) -> Result<()> {
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic());
    if starts_well && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Ok(());
    }
    let problem = "it must be an ASCII letter followed by letters, digits and underscores";
    Err(Error::invalid(format_args!("the name {name:?}"), problem))
}
