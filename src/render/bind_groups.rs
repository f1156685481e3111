//! Keeps the bind groups of the last few frames. Making them anew would be most of a frame's work on the CPU.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use wgpu::{BindGroup, BindGroupLayout, BindingResource, Buffer, BufferSize, Sampler, TextureView};

/// A group keeps its resources alive, so it goes once it has been unused for so many submissions.
const KEPT_FOR: u64 = 8;

#[derive(PartialEq, Eq, Hash)]
enum Resource {
    Buffer(Buffer, u64, Option<BufferSize>),
    Texture(TextureView),
    Sampler(Sampler),
}

impl From<&BindingResource<'_>> for Resource {
    fn from(resource: &BindingResource) -> Self {
        match *resource {
            BindingResource::Buffer(ref part) => Self::Buffer(part.buffer.clone(), part.offset, part.size),
            BindingResource::TextureView(view) => Self::Texture(view.clone()),
            BindingResource::Sampler(sampler) => Self::Sampler(sampler.clone()),
            _ => unreachable!("no slot takes anything else"),
        }
    }
}

#[derive(Default)]
struct Kept {
    submissions: u64,
    /// Each with the submission that last used it.
    groups: FxHashMap<(BindGroupLayout, Vec<Resource>), (BindGroup, u64)>,
}

#[derive(Default)]
pub struct BindGroups(Mutex<Kept>);

impl BindGroups {
    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, device: &wgpu::Device, layout: &BindGroupLayout, resources: &[BindingResource]) -> BindGroup {
        let create = || {
            let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
            let entries = &Vec::from_iter((0..).zip(resources.iter().cloned()).map(entry));
            (device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }), 0)
        };
        let Kept { submissions, groups } = &mut *self.kept();
        let key = (layout.clone(), resources.iter().map(Resource::from).collect());
        let (group, last_used) = groups.entry(key).or_insert_with(create);
        *last_used = *submissions;
        group.clone()
    }

    pub fn count_submission(&self) {
        let Kept { submissions, groups } = &mut *self.kept();
        *submissions += 1;
        groups.retain(|_, (_, last_used)| *submissions - *last_used <= KEPT_FOR);
    }
}
