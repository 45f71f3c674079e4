//! Data that stays on the GPU for as long as frames keep using it.

use std::sync::Arc;

use glam::DVec2;
use rustc_hash::FxHashSet;

use super::legends::Legend;
use crate::Result;
use crate::assets::{Assets, mirror_frame};
use crate::data::{Mesh, Sky, Texture, TransferFunction, Volume};
use crate::draw::gpu_mesh::GpuMesh;
use crate::draw::texture::GpuTexture;
use crate::draw::volume::{GpuTransfer, GpuVolume, Purpose, Storage};
use crate::draw::{legend, sky};
use crate::gpu::Gpu;
use crate::graph::Rect;
use crate::scene::{Color, Fireflies, Scene};

/// Shared data as a key: equal only to itself. Holding it keeps its address from being reused.
struct Identity<T>(Arc<T>);

impl<T> PartialEq for Identity<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// Values by key. Those that the last frame did not ask for are dropped.
struct Recent<K, V> {
    entries: Vec<(K, V, bool)>,
    /// Frames ask in the same order, so the search starts where the last one ended.
    cursor: usize,
}

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), cursor: 0 }
    }
}

impl<K: PartialEq, V: Clone> Recent<K, V> {
    fn get(&mut self, key: K, created: &mut u64, make: impl FnOnce() -> Result<V>) -> Result<V> {
        let count = self.entries.len();
        let known = (0..count).map(|offset| (self.cursor + offset) % count).find(|&index| self.entries[index].0 == key);
        if known.is_none() {
            *created += 1;
            self.entries.push((key, make()?, true));
        }
        self.cursor = known.unwrap_or(count);
        let (_, value, used) = &mut self.entries[self.cursor];
        *used = true;
        Ok(value.clone())
    }

    fn spare(&mut self, is_spared: impl Fn(&K) -> bool) {
        self.entries.iter_mut().for_each(|entry| entry.2 |= is_spared(&entry.0));
    }

    fn sweep(&mut self) {
        self.entries.retain_mut(|entry| std::mem::take(&mut entry.2));
    }
}

#[derive(PartialEq)]
enum MeshKey {
    Asset(Identity<Mesh>),
    MirrorFrame { size: DVec2, width: f64 },
}

#[derive(PartialEq)]
enum SkyKey {
    Asset(Identity<Sky>),
    Plain(Color),
}

#[derive(Default)]
pub(super) struct Uploads {
    meshes: Recent<MeshKey, Arc<GpuMesh>>,
    textures: Recent<Identity<Texture>, GpuTexture>,
    volumes: Recent<(Identity<Volume>, Storage), Arc<GpuVolume>>,
    transfers: Recent<(Identity<GpuVolume>, Identity<TransferFunction>, Purpose), Arc<GpuTransfer>>,
    skies: Recent<SkyKey, wgpu::Texture>,
    traits: Recent<(u64, u32, f64), wgpu::Buffer>,
    legends: Recent<(Legend, Rect), wgpu::Texture>,
    pub created: u64,
}

impl Uploads {
    pub fn mesh(&mut self, mesh: &Arc<Mesh>) -> Result<Arc<GpuMesh>> {
        let upload = || Ok(Arc::new(GpuMesh::new(mesh.clone())));
        self.meshes.get(MeshKey::Asset(Identity(mesh.clone())), &mut self.created, upload)
    }

    pub fn texture(&mut self, gpu: &Gpu, texture: &Arc<Texture>) -> Result<GpuTexture> {
        self.textures.get(Identity(texture.clone()), &mut self.created, || GpuTexture::upload(gpu, texture))
    }

    pub fn mirror_frame(&mut self, size: DVec2, width: f64) -> Result<Arc<GpuMesh>> {
        let upload = || Ok(Arc::new(GpuMesh::new(Arc::new(mirror_frame(size.as_vec2(), width as f32)))));
        self.meshes.get(MeshKey::MirrorFrame { size, width }, &mut self.created, upload)
    }

    pub fn volume(&mut self, gpu: &Gpu, volume: &Arc<Volume>, storage: Storage) -> Result<Arc<GpuVolume>> {
        let key = (Identity(volume.clone()), storage);
        self.volumes.get(key, &mut self.created, || GpuVolume::upload(gpu, volume, storage).map(Arc::new))
    }

    pub fn transfer(
        &mut self,
        gpu: &Gpu,
        volume: &Arc<GpuVolume>,
        function: &Arc<TransferFunction>,
        purpose: Purpose,
    ) -> Result<Arc<GpuTransfer>> {
        let key = (Identity(volume.clone()), Identity(function.clone()), purpose);
        self.transfers.get(key, &mut self.created, || {
            function.validate().map(|()| Arc::new(GpuTransfer::upload(gpu, volume, function, purpose)))
        })
    }

    /// The sky or, without one, a cubemap that is `background` all over.
    pub fn skybox(&mut self, gpu: &Gpu, sky: Option<&Arc<Sky>>, background: Color) -> Result<wgpu::Texture> {
        let key = sky.map_or(SkyKey::Plain(background), |sky| SkyKey::Asset(Identity(sky.clone())));
        self.skies.get(key, &mut self.created, || match sky {
            Some(sky) => sky::upload(gpu, sky),
            None => sky::upload(gpu, &Sky::paint(1, |_| background.0.truncate())),
        })
    }

    pub fn traits(&mut self, gpu: &Gpu, fireflies: &Fireflies, epoch: f64) -> Result<wgpu::Buffer> {
        let padded = || if fireflies.count == 0 { vec![[0.0; 3]] } else { fireflies.traits_since(epoch) };
        let upload = || gpu.upload_buffer("fireflies' traits", &padded(), wgpu::BufferUsages::STORAGE);
        self.traits.get((fireflies.seed, fireflies.count, epoch), &mut self.created, upload)
    }

    /// The part of `legend` in `rect`, painted.
    pub fn legend(&mut self, gpu: &Gpu, legend: &Legend, rect: Rect) -> Result<wgpu::Texture> {
        self.legends.get((legend.clone(), rect), &mut self.created, || Ok(legend::paint(gpu, &legend.marks, rect)))
    }

    /// Keeps what is here of the objects that `scene` hides, so that they come back at once.
    pub fn spare_hidden(&mut self, scene: &Scene, assets: &Assets) {
        let hidden = scene.meshes.iter().filter(|object| !object.visible);
        let parts = hidden.filter_map(|object| assets.model(&object.path).ok()).flat_map(|model| &model.parts);
        let meshes: FxHashSet<_> = parts.map(|part| Arc::as_ptr(&part.mesh)).collect();
        self.meshes.spare(|key| matches!(key, MeshKey::Asset(mesh) if meshes.contains(&Arc::as_ptr(&mesh.0))));
        for volume in
            scene.volumes.iter().filter(|object| !object.visible).filter_map(|object| assets.volume(object).ok())
        {
            self.volumes.spare(|(known, _)| Arc::ptr_eq(&known.0, volume));
        }
    }

    /// Frees what has not been asked for since the last sweep.
    pub fn sweep(&mut self) {
        self.meshes.sweep();
        self.textures.sweep();
        self.volumes.sweep();
        self.transfers.sweep();
        self.skies.sweep();
        self.traits.sweep();
        self.legends.sweep();
    }
}
