//! An open device, and uploads to it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use glam::UVec3;
use parking_lot::{ReentrantMutex, ReentrantMutexGuard};
use wgpu::util::DeviceExt;
use wgpu::{Features, TextureDescriptor, TextureDimension, TextureFormat, TextureFormatFeatureFlags};

use super::AdapterChoice;
use super::adapters::has_compute;
use super::profile::{DeviceProfile, WIDE_ATOMICS, format_allows};
use crate::{Error, Result};

/// Larger uploads are waited for, so that their staging copies do not pile up.
const PART_BYTES: u64 = 1 << 26;

/// A device, its queue, and what it can do. Clones share the device.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) limits: wgpu::Limits,
    profile: Arc<DeviceProfile>,
    lock: Arc<ReentrantMutex<()>>,
    /// Both samplers are clamped to the edge.
    pub(crate) linear: wgpu::Sampler,
    pub(crate) nearest: wgpu::Sampler,
}

impl Gpu {
    /// The features that are used where the adapter has them. None is required.
    pub const OPTIONAL_FEATURES: Features = Features::MULTIVIEW
        .union(WIDE_ATOMICS)
        .union(Features::TIMESTAMP_QUERY)
        .union(Features::FLOAT32_BLENDABLE)
        .union(Features::FLOAT32_FILTERABLE)
        .union(Features::TEXTURE_FORMAT_16BIT_NORM)
        .union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);

    /// Opens the best adapter that `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` allow, with no window.
    pub fn from_env() -> Result<Self> {
        let choice = AdapterChoice::from_env()?;
        Self::open(choice.pick(wgpu::InstanceDescriptor::new_without_display_handle, |_, _| true)?.1)
    }

    /// Opens `adapter` with its own limits and every optional feature that it has.
    pub fn open(adapter: wgpu::Adapter) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("lampyr"),
            required_features: adapter.features() & Self::OPTIONAL_FEATURES,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(driver_error)?;
        Self::from_device(adapter, device, queue)
    }

    /// Draws with a device that the host application has opened.
    pub fn from_device(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Result<Self> {
        if !has_compute(&adapter) {
            return Err(Error::Unsupported(format!("{} has no compute shaders", adapter.get_info().name)));
        }
        let nearest = device.create_sampler(&Default::default());
        let linear = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let profile = Arc::new(DeviceProfile::of(&adapter, &device)?);
        Ok(Self { limits: device.limits(), profile, lock: Arc::default(), adapter, device, queue, linear, nearest })
    }

    /// The adapter that the device was opened on.
    pub fn adapter(&self) -> &wgpu::Adapter {
        &self.adapter
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The device's queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// What the device can do, and which methods are fastest on it.
    pub fn profile(&self) -> &DeviceProfile {
        &self.profile
    }

    /// Locks the device for one thread to draw. GL has one context, and wgpu panics if a thread waits long for it.
    pub(crate) fn lock(&self) -> DeviceGuard<'_> {
        DeviceGuard(Some(self.lock.lock()))
    }

    pub(crate) fn has(&self, features: Features) -> bool {
        self.device.features().contains(features)
    }

    pub(crate) fn can_blend_into(&self, format: TextureFormat) -> bool {
        format_allows(&self.adapter, &self.device, format, TextureFormatFeatureFlags::BLENDABLE)
    }

    /// Runs `work`, and turns what wgpu would otherwise panic on into an error.
    pub(crate) fn checked<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.first().map_or(result, |error| Err(driver_error(error)))
    }

    /// Blocks until all submitted work is done. It fails if the device has been lost.
    pub fn wait(&self) -> Result<()> {
        // wgpu has no error for a device that is lost while it waits, and panics instead.
        let polled = catch_unwind(AssertUnwindSafe(|| self.device.poll(wgpu::PollType::wait_indefinitely())));
        polled.map_err(|_| driver_error("the device was lost"))?.map(drop).map_err(driver_error)
    }

    pub(crate) fn check_buffer_size(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> Result<()> {
        let limit = if usage.contains(wgpu::BufferUsages::STORAGE) {
            self.limits.max_storage_buffer_binding_size.min(self.limits.max_buffer_size)
        } else {
            self.limits.max_buffer_size
        };
        if size <= limit {
            return Ok(());
        }
        let (size, limit) = (size.div_ceil(1 << 20), limit >> 20);
        Err(Error::Unsupported(format!("the {label} would take {size} MiB, and this adapter allows {limit} MiB")))
    }

    pub(crate) fn upload_buffer<T: bytemuck::NoUninit>(
        &self,
        label: &str,
        contents: &[T],
        usage: wgpu::BufferUsages,
    ) -> Result<wgpu::Buffer> {
        let contents = bytemuck::cast_slice(contents);
        // The tighter limit on storage applies only if the buffer is ever bound as such.
        self.check_buffer_size(label, contents.len() as u64, wgpu::BufferUsages::empty())?;
        let (size, usage) = (contents.len().max(4) as u64, usage | wgpu::BufferUsages::COPY_DST);
        let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        let buffer = self.device.create_buffer(&descriptor);
        self.queue.write_buffer(&buffer, 0, contents);
        Ok(buffer)
    }

    /// Uploads a 3D texture a few layers at a time, so that neither the texels nor their staging copy is ever whole in
    /// memory. `texels(layers, upload)` must call `upload` with the bytes of those layers.
    pub(crate) fn upload_layers(
        &self,
        label: &str,
        size: UVec3,
        format: TextureFormat,
        texels: impl Fn(std::ops::Range<usize>, &dyn Fn(&[u8])),
    ) -> Result<wgpu::Texture> {
        let descriptor =
            TextureDescriptor { dimension: TextureDimension::D3, ..texture_descriptor(label, size, format) };
        let texture = self.checked(|| Ok(self.device.create_texture(&descriptor)))?;
        let row_bytes = size.x * format.block_copy_size(None).unwrap_or(4);
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: Some(size.y) };
        let part = (PART_BYTES / (u64::from(row_bytes) * u64::from(size.y))).max(1) as u32;
        for z in (0..size.z).step_by(part as usize) {
            if z > 0 {
                self.queue.submit([]);
                self.wait()?;
            }
            let extent = wgpu::Extent3d { depth_or_array_layers: part.min(size.z - z), ..descriptor.size };
            let place =
                wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y: 0, z }, ..texture.as_image_copy() };
            let layers = z as usize..(z + extent.depth_or_array_layers) as usize;
            texels(layers, &|bytes| self.queue.write_texture(place, bytes, layout, extent));
        }
        Ok(texture)
    }

    /// Uploads `texels` as a 2D texture with rows of up to `width`. The last row is padded with zeros.
    pub(crate) fn upload_rows<T: bytemuck::Pod>(
        &self,
        label: &str,
        width: usize,
        format: TextureFormat,
        mut texels: Vec<T>,
    ) -> wgpu::Texture {
        let width = width.min(texels.len().max(1));
        // Write whole rows at once, since wgpu would clear the texture before a partial one.
        texels.reserve_exact(width);
        texels.resize(texels.len().max(1).next_multiple_of(width), T::zeroed());
        let (size, bytes) = (UVec3::new(width as u32, (texels.len() / width) as u32, 1), size_of_val(&texels[..]));
        let texture = self.upload_texture(&texture_descriptor(label, size, format), bytemuck::cast_slice(&texels));
        drop(texels);
        if bytes as u64 > PART_BYTES {
            // Frees the staging copy now. A failure shows again when the frame is waited for.
            self.queue.submit([]);
            self.wait().ok();
        }
        texture
    }

    /// Creates a texture from tightly packed texels.
    pub(crate) fn upload_texture(&self, descriptor: &TextureDescriptor, texels: &[u8]) -> wgpu::Texture {
        self.device.create_texture_with_data(&self.queue, descriptor, Default::default(), texels)
    }
}

/// A fair lock guard: dropping it gives the device to the thread that has waited longest.
pub(crate) struct DeviceGuard<'a>(Option<ReentrantMutexGuard<'a, ()>>);

impl Drop for DeviceGuard<'_> {
    fn drop(&mut self) {
        if let Some(guard) = self.0.take() {
            ReentrantMutexGuard::unlock_fair(guard);
        }
    }
}

/// Describes a 2D texture of `size.z` layers, to be uploaded and then sampled.
pub(crate) fn texture_descriptor(label: &str, size: UVec3, format: TextureFormat) -> TextureDescriptor<'_> {
    TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: size.z },
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    }
}

fn driver_error(error: impl ToString) -> Error {
    Error::Driver(error.to_string())
}
