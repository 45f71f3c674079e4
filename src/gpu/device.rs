//! An open device, and uploads to it.

use wgpu::util::DeviceExt;
use wgpu::{Features, TextureFormat, TextureFormatFeatureFlags};

use super::AdapterChoice;
use super::adapters::has_compute;
use crate::{Error, Result};

/// A device, its queue, and what it can do. Clones share the device.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) limits: wgpu::Limits,
    /// Linear, clamped to the edge.
    pub(crate) sampler: wgpu::Sampler,
}

impl Gpu {
    /// Used where the adapter has them. None is required.
    pub const OPTIONAL_FEATURES: Features = Features::MULTIVIEW
        .union(Features::TIMESTAMP_QUERY)
        .union(Features::FLOAT32_BLENDABLE)
        .union(Features::FLOAT32_FILTERABLE)
        .union(Features::TEXTURE_FORMAT_16BIT_NORM)
        .union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);

    /// Opens the best adapter that `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` allow, with no window.
    pub fn from_env() -> Result<Self> {
        Self::headless(&AdapterChoice::from_env()?)
    }

    /// Opens the best adapter that `choice` allows, with no window.
    pub fn headless(choice: &AdapterChoice) -> Result<Self> {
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
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        Ok(Self { limits: device.limits(), adapter, device, queue, sampler })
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

    pub(crate) fn has(&self, features: Features) -> bool {
        self.device.features().contains(features)
    }

    /// Whether `format` can be used on this device in the way that `flag` names.
    pub(crate) fn format_allows(&self, format: TextureFormat, flag: TextureFormatFeatureFlags) -> bool {
        let features = if self.has(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES) {
            self.adapter.get_texture_format_features(format)
        } else {
            format.guaranteed_format_features(self.device.features())
        };
        self.has(format.required_features()) && features.flags.contains(flag)
    }

    /// Runs `work`, and turns what wgpu would otherwise panic on into an error.
    pub(crate) fn checked<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.first().map_or(result, |error| Err(driver_error(error)))
    }

    /// Blocks until all submitted work is done.
    pub fn wait(&self) -> Result<()> {
        self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(driver_error)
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

    /// A texture for sampling, from tightly packed texels.
    pub(crate) fn upload_texture(
        &self,
        label: &str,
        dimension: wgpu::TextureDimension,
        [width, height, depth_or_array_layers]: [u32; 3],
        format: TextureFormat,
        texels: &[u8],
    ) -> wgpu::Texture {
        let descriptor = wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers },
            mip_level_count: 1,
            sample_count: 1,
            dimension,
            format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        self.device.create_texture_with_data(&self.queue, &descriptor, Default::default(), texels)
    }
}

fn driver_error(error: impl ToString) -> Error {
    Error::Driver(error.to_string())
}
