//! GPU objects that are handed out again frame after frame.

use std::collections::BTreeSet;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Texture;
use super::resource::{Raw, Shape};
use crate::gpu::{Gpu, texture_descriptor};

/// How many frames an object may go unused before it is freed.
const MOST_IDLE_FRAMES: u64 = 2;

struct Entry {
    raw: Raw,
    shape: Shape,
    /// The cache key of the result that the resource holds, if it is kept.
    content: Option<u64>,
    last_frame: u64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Bindable {
    Buffer(wgpu::Buffer, Option<wgpu::BufferSize>),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

type ViewKey = (wgpu::Texture, u32, u32, wgpu::TextureViewDimension);
type GroupKey = (wgpu::BindGroupLayout, Vec<(u32, Bindable)>);

#[derive(Default)]
pub(super) struct Pool {
    entries: Vec<Entry>,
    /// Each resource's index in `entries`.
    places: FxHashMap<Raw, usize>,
    /// The free entries of each shape. The lowest is handed out first, so that a steady frame finds its bind groups
    /// again.
    free: FxHashMap<Shape, BTreeSet<usize>>,
    views: FxHashMap<ViewKey, (wgpu::TextureView, u64)>,
    groups: FxHashMap<GroupKey, (wgpu::BindGroup, u64)>,
    queries: Option<wgpu::QuerySet>,
    frame: u64,
    pub created: u64,
}

impl Pool {
    pub fn begin_frame(&mut self) {
        self.frame += 1;
        let recent = |last_frame: u64| last_frame + MOST_IDLE_FRAMES >= self.frame;
        self.entries.retain(|entry| recent(entry.last_frame));
        self.views.retain(|_, view| recent(view.1));
        self.groups.retain(|_, group| recent(group.1));
        self.places.clear();
        self.free.clear();
        for (place, entry) in self.entries.iter().enumerate() {
            self.places.insert(entry.raw.clone(), place);
            self.free.entry(entry.shape).or_default().insert(place);
        }
    }

    pub fn holds(&self, content: u64) -> bool {
        self.entries.iter().any(|entry| entry.content == Some(content))
    }

    /// The resource that holds `content` from an earlier frame.
    pub fn claim_kept(&mut self, shape: Shape, content: u64) -> Option<Raw> {
        let place = self.entries.iter().position(|entry| entry.shape == shape && entry.content == Some(content))?;
        self.free.entry(shape).or_default().remove(&place);
        self.entries[place].last_frame = self.frame;
        Some(self.entries[place].raw.clone())
    }

    pub fn claim(&mut self, gpu: &Gpu, label: &str, shape: Shape) -> Raw {
        let place = self.free.get_mut(&shape).and_then(BTreeSet::pop_first).unwrap_or_else(|| {
            let raw = create(gpu, label, shape);
            self.created += 1;
            self.places.insert(raw.clone(), self.entries.len());
            self.entries.push(Entry { raw, shape, content: None, last_frame: 0 });
            self.entries.len() - 1
        });
        let entry = &mut self.entries[place];
        (entry.content, entry.last_frame) = (None, self.frame);
        entry.raw.clone()
    }

    pub fn claim_buffer(&mut self, gpu: &Gpu, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        match self.claim(gpu, label, Shape::Buffer { size, usage }) {
            Raw::Buffer(buffer) => buffer,
            Raw::Texture(_) => unreachable!("a buffer's shape gives a buffer"),
        }
    }

    /// Keeps a free resource of this shape alive for a pass that was dropped, since the pass may run again soon.
    pub fn reserve(&mut self, shape: Shape) {
        if let Some(&place) = self.free.get(&shape).and_then(BTreeSet::first) {
            self.entries[place].last_frame = self.frame;
        }
    }

    /// Lets a later pass of the same frame reuse the resource.
    pub fn release(&mut self, raw: &Raw) {
        let place = self.places[raw];
        self.free.entry(self.entries[place].shape).or_default().insert(place);
    }

    pub fn keep(&mut self, raw: &Raw, content: u64) {
        self.entries[self.places[raw]].content = Some(content);
    }

    pub fn view(&mut self, raw: &wgpu::Texture, part: Texture, kind: wgpu::TextureViewDimension) -> wgpu::TextureView {
        let key = (raw.clone(), part.first_layer, part.shape.layers, kind);
        cached(&mut self.views, key, self.frame, &mut self.created, |_| {
            raw.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(kind),
                base_array_layer: part.first_layer,
                array_layer_count: Some(part.shape.layers),
                ..Default::default()
            })
        })
    }

    pub fn bind_group(&mut self, gpu: &Gpu, key: GroupKey) -> wgpu::BindGroup {
        cached(&mut self.groups, key, self.frame, &mut self.created, |(layout, bindings)| {
            let entries = bindings.iter().map(|(binding, bindable)| {
                let resource = match bindable {
                    Bindable::Buffer(buffer, size) => {
                        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size: *size })
                    }
                    Bindable::View(view) => wgpu::BindingResource::TextureView(view),
                    Bindable::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
                };
                wgpu::BindGroupEntry { binding: *binding, resource }
            });
            let entries: Vec<_> = entries.collect();
            gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
        })
    }

    pub fn queries(&mut self, gpu: &Gpu, count: u32) -> wgpu::QuerySet {
        let descriptor = wgpu::QuerySetDescriptor { label: Some("pass times"), ty: wgpu::QueryType::Timestamp, count };
        self.queries.get_or_insert_with(|| gpu.device.create_query_set(&descriptor)).clone()
    }
}

fn cached<K: Eq + Hash, V: Clone>(
    map: &mut FxHashMap<K, (V, u64)>,
    key: K,
    frame: u64,
    created: &mut u64,
    create: impl FnOnce(&K) -> V,
) -> V {
    let entry = map.entry(key).or_insert_with_key(|key| {
        *created += 1;
        (create(key), frame)
    });
    entry.1 = frame;
    entry.0.clone()
}

fn create(gpu: &Gpu, label: &str, shape: Shape) -> Raw {
    match shape {
        Shape::Buffer { size, usage } => {
            let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
            Raw::Buffer(gpu.device.create_buffer(&descriptor))
        }
        Shape::Texture { shape, usage } => {
            let descriptor = texture_descriptor(label, shape.size.extend(shape.layers), shape.format);
            Raw::Texture(gpu.device.create_texture(&wgpu::TextureDescriptor { usage, ..descriptor }))
        }
    }
}
