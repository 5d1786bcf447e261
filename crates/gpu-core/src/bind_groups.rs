//! Bind groups, cached by the identity of the handles in them.

use rustc_hash::FxHashMap;

use crate::Result;

/// One part of a cache key. A key is a layout followed by its resources in binding order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binding {
    /// The id of the shader whose layout this is.
    Layout(u64),
    /// A buffer, with the offset and the size of the bytes that are bound.
    Buffer(wgpu::Buffer, u64, wgpu::BufferSize),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl Binding {
    pub(crate) fn is(&self, buffer: &wgpu::Buffer) -> bool {
        matches!(self, Self::Buffer(bound, ..) if bound == buffer)
    }

    /// Whether both are the same buffer, or views of the same texture.
    pub(crate) fn aliases(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Buffer(a, ..), b) => b.is(a),
            (Self::View(a), Self::View(b)) => a.texture() == b.texture(),
            _ => false,
        }
    }

    pub(crate) fn resource(&self) -> Option<wgpu::BindingResource<'_>> {
        Some(match self {
            Self::Layout(_) => return None,
            Self::Buffer(buffer, offset, size) => {
                wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                    buffer,
                    offset: *offset,
                    size: Some(*size),
                })
            }
            Self::View(view) => wgpu::BindingResource::TextureView(view),
            Self::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
        })
    }
}

#[derive(Default)]
pub(crate) struct BindGroups(FxHashMap<Box<[Binding]>, Entry>);

struct Entry {
    group: wgpu::BindGroup,
    last_used: u64,
}

impl BindGroups {
    pub(crate) fn get_or_create(
        &mut self,
        key: &[Binding],
        now: u64,
        create: impl FnOnce() -> Result<wgpu::BindGroup>,
    ) -> Result<wgpu::BindGroup> {
        if let Some(entry) = self.0.get_mut(key) {
            entry.last_used = now;
            return Ok(entry.group.clone());
        }
        let group = create()?;
        self.0.insert(key.into(), Entry { group: group.clone(), last_used: now });
        Ok(group)
    }

    /// Drops the bind groups that hold a resource for which `gone` is true.
    pub(crate) fn forget(&mut self, gone: impl Fn(&Binding) -> bool) {
        self.0.retain(|key, _| !key.iter().any(&gone));
    }

    /// Drops the bind groups that were last used before the tick `oldest`.
    pub(crate) fn evict(&mut self, oldest: u64) {
        self.0.retain(|_, entry| entry.last_used >= oldest);
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }
}
