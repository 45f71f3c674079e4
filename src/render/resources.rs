//! What all the views of one renderer share: uploaded data, and what the device's test draws found.
//!
//! The shared caches hold their uploads weakly. Each view holds those that its last frame used, so an upload lasts for
//! as long as any view draws it.

use std::sync::{Arc, OnceLock, Weak};

use glam::DVec2;
use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashSet;

use super::address::Address;
use super::legends::Legend;
use crate::Result;
use crate::assets::mirror_frame;
use crate::data::{Mesh, Sky, Texture, TransferFunction, Volume};
use crate::gpu::Gpu;
use crate::graph::Rect;
use crate::passes::mesh::{GpuMesh, GpuTexture};
use crate::passes::volume::{GpuTransfer, GpuVolume, Storage, TransferKey, VolumeResources};
use crate::passes::{annotations, probe, sky};
use crate::scene::{Color, Fireflies};

/// The uploads that a view keeps alive.
pub(super) type Retained = Vec<Arc<dyn Send + Sync>>;

pub(super) struct Resources {
    pub gpu: Gpu,
    caches: Mutex<Caches>,
    multiview: OnceLock<Result<usize>>,
    timestamps: OnceLock<Result<()>>,
}

#[derive(Default)]
struct Caches {
    meshes: WeakCache<Address, GpuMesh>,
    mirror_frames: WeakCache<(DVec2, f64), GpuMesh>,
    textures: WeakCache<Address, GpuTexture>,
    volumes: WeakCache<(Address, Storage), GpuVolume>,
    /// Keyed by the volume, its storage and the function.
    transfers: WeakCache<(Address, Storage, Address, TransferKey), GpuTransfer>,
    /// Keyed by the sky or, with none, the background's colour.
    skies: WeakCache<Result<Address, Color>, wgpu::Texture>,
    /// Keyed by the seed, the count and the epoch.
    flights: WeakCache<(u64, u32, f64), wgpu::Buffer>,
    legends: WeakCache<(Legend, Rect), wgpu::Texture>,
}

impl Resources {
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, caches: Mutex::default(), multiview: OnceLock::new(), timestamps: OnceLock::new() }
    }

    /// How many cube faces one multiview pass draws, or why multiview cannot be used.
    pub fn multiview(&self) -> Result<usize> {
        let _guard = self.gpu.lock();
        self.multiview.get_or_init(|| probe::multiview(&self.gpu)).clone()
    }

    /// Fails, with the reason, unless the GPU's timestamps can time passes.
    pub fn timestamps(&self) -> Result<()> {
        let _guard = self.gpu.lock();
        self.timestamps.get_or_init(|| probe::timestamps(&self.gpu)).clone()
    }

    /// Other views wait to extract their frames until the uploader is dropped.
    pub fn uploader(&self) -> Uploader<'_> {
        Uploader { gpu: &self.gpu, caches: self.caches.lock(), used: Used::default() }
    }
}

/// Gives one frame its uploads, and makes those that no view has.
pub(super) struct Uploader<'a> {
    pub gpu: &'a Gpu,
    caches: MutexGuard<'a, Caches>,
    pub used: Used,
}

/// The uploads that a frame asked for, and how many of them are new.
#[derive(Default)]
pub(super) struct Used {
    pub retained: Retained,
    pub created: u64,
}

impl Uploader<'_> {
    pub fn mesh(&mut self, mesh: &Arc<Mesh>) -> Result<Arc<GpuMesh>> {
        self.caches.meshes.get(Address::of(mesh), &mut self.used, || Ok(GpuMesh::new(mesh.clone())))
    }

    pub fn texture(&mut self, texture: &Arc<Texture>) -> Result<Arc<GpuTexture>> {
        self.caches.textures.get(Address::of(texture), &mut self.used, || GpuTexture::upload(self.gpu, texture))
    }

    pub fn mirror_frame(&mut self, size: DVec2, width: f64) -> Result<Arc<GpuMesh>> {
        let make = || Ok(GpuMesh::new(Arc::new(mirror_frame(size.as_vec2(), width as f32))));
        self.caches.mirror_frames.get((size, width), &mut self.used, make)
    }

    pub fn volume(
        &mut self,
        data: &Arc<Volume>,
        storage: Storage,
        function: &Arc<TransferFunction>,
        key: TransferKey,
    ) -> Result<VolumeResources> {
        let upload = || GpuVolume::upload(self.gpu, data, storage);
        let volume = self.caches.volumes.get((Address::of(data), storage), &mut self.used, upload)?;
        let upload = || function.validate().map(|()| GpuTransfer::upload(self.gpu, &volume, function, key));
        let inputs = (Address::of(data), storage, Address::of(function), key);
        let transfer = self.caches.transfers.get(inputs, &mut self.used, upload)?;
        Ok(VolumeResources { volume, transfer })
    }

    /// The sky or, without one, a cubemap that is `background` all over.
    pub fn skybox(&mut self, sky: Option<&Arc<Sky>>, background: Color) -> Result<Arc<wgpu::Texture>> {
        self.caches.skies.get(sky.map(Address::of).ok_or(background), &mut self.used, || match sky {
            Some(sky) => sky::upload(self.gpu, sky),
            None => sky::upload(self.gpu, &Sky::paint(1, |_| background.0.truncate())),
        })
    }

    /// Each firefly's speed, delay and lifetime, with time counted from `epoch`.
    pub fn flights(&mut self, fireflies: &Fireflies, epoch: f64) -> Result<Arc<wgpu::Buffer>> {
        let usage = wgpu::BufferUsages::STORAGE;
        let upload = || self.gpu.upload_buffer("fireflies' flights", &fireflies.traits_since(epoch), usage);
        self.caches.flights.get((fireflies.seed, fireflies.count, epoch), &mut self.used, upload)
    }

    /// The part of `legend` in `rect`, painted.
    pub fn legend(&mut self, legend: &Legend, rect: Rect) -> Result<Arc<wgpu::Texture>> {
        let paint = || Ok(annotations::paint(self.gpu, &legend.marks, rect));
        self.caches.legends.get((legend.clone(), rect), &mut self.used, paint)
    }

    /// Keeps whatever has been uploaded of these meshes, textures and volumes, and uploads nothing.
    pub fn retain(&mut self, data: impl Iterator<Item = Address>) {
        let numbers: FxHashSet<_> = data.map(|address| address.as_number()).collect();
        let is_listed = |address: &Address| numbers.contains(&address.as_number());
        self.caches.meshes.retain(&mut self.used, is_listed);
        self.caches.textures.retain(&mut self.used, is_listed);
        self.caches.volumes.retain(&mut self.used, |key| is_listed(&key.0));
        self.caches.transfers.retain(&mut self.used, |key| is_listed(&key.0));
    }
}

/// A cache whose values last only while something else holds them.
struct WeakCache<K, V> {
    entries: Vec<(K, Weak<V>)>,
    /// Frames ask in the same order, so the search starts where the last one ended.
    cursor: usize,
    /// How many entries were left when the dead ones were last removed.
    survivors: usize,
}

impl<K, V> Default for WeakCache<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), cursor: 0, survivors: 0 }
    }
}

impl<K: PartialEq, V: Send + Sync + 'static> WeakCache<K, V> {
    fn get(&mut self, key: K, used: &mut Used, make: impl FnOnce() -> Result<V>) -> Result<Arc<V>> {
        let value = match self.find(&key) {
            Some(value) => value,
            None => {
                let value = Arc::new(make()?);
                if self.entries.len() > 2 * self.survivors {
                    self.entries.retain(|entry| entry.1.strong_count() > 0);
                    self.survivors = self.entries.len();
                }
                self.entries.push((key, Arc::downgrade(&value)));
                used.created += 1;
                value
            }
        };
        used.retained.push(value.clone());
        Ok(value)
    }

    fn find(&mut self, key: &K) -> Option<Arc<V>> {
        let count = self.entries.len();
        for index in (0..count).map(|offset| (self.cursor + offset) % count) {
            if self.entries[index].0 == *key
                && let Some(value) = self.entries[index].1.upgrade()
            {
                self.cursor = index;
                return Some(value);
            }
        }
        None
    }

    fn retain(&self, used: &mut Used, is_listed: impl Fn(&K) -> bool) {
        for value in self.entries.iter().filter(|entry| is_listed(&entry.0)).filter_map(|entry| entry.1.upgrade()) {
            used.retained.push(value);
        }
    }
}
