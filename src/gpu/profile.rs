//! What a device can do, and which methods are fastest on it. The planner chooses every path from this data.

use wgpu::{Features, TextureFormat, TextureFormatFeatureFlags};

use super::adapters::is_software;
use crate::{Error, Result};

const VARIABLE: &str = "LAMPYR_DEVICE_PROFILE";

/// The formats that a volume's texture can have, besides those that every device filters.
const VOLUME_FORMATS: [TextureFormat; 8] = {
    use TextureFormat::*;
    [R16Unorm, R16Snorm, Rg16Unorm, Rgba16Unorm, Rgba16Snorm, R32Float, Rg32Float, Rgba32Float]
};

pub(super) const WIDE_ATOMICS: Features = Features::SHADER_INT64.union(Features::SHADER_INT64_ATOMIC_MIN_MAX);

/// What a device can do, and which methods are fastest on it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DeviceProfile {
    /// The device's optional abilities and limits.
    pub capabilities: Capabilities,
    /// The methods that suit it. `LAMPYR_DEVICE_PROFILE=gpu` or `software` overrides these.
    pub tuning: Tuning,
}

/// The optional abilities and the limits that decide how a frame is drawn.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Capabilities {
    /// Whether shaders have a 64-bit atomic maximum, with which the scan converter needs one round instead of two.
    pub has_wide_atomics: bool,
    /// Whether the device can blend into textures of 32-bit floats.
    pub blends_float32: bool,
    /// The 16-bit normalised and 32-bit float formats that the device can filter.
    pub filterable: Vec<TextureFormat>,
    /// The longest edge of a 2D texture.
    pub max_texture_edge: u32,
}

/// The methods that are faster on one kind of device and slower on another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tuning {
    /// `gpu` or `software`.
    pub name: &'static str,
    /// Dense meshes are rasterised, and their lines stamped, by compute shaders. A software driver sets its triangles
    /// up on one core and shades them in blocks of 16 pixels, which small triangles mostly miss.
    pub rasterizes_in_compute: bool,
    /// A volume's texels hold its gradients or, if it is unlit and of 8 bits, each voxel's neighbours. That takes
    /// four times the memory, and saves most of the texture samples.
    pub packs_voxels: bool,
    /// Whole-number voxels with a narrow range are stretched over their type's. A GPU filters to only about 16 bits.
    pub stretches_voxels: bool,
    /// Several cube faces are drawn in one pass where that works. A software driver repeats all the work for each view,
    /// and loses the culling of each face.
    pub prefers_multiview: bool,
    /// Lines are blended only in the tiles that hold any. A software driver pays for every pixel that it blends.
    pub blends_lines_in_tiles: bool,
    /// The tile size for a picture drawn in the background. A window on the same device has to wait for each tile.
    pub background_tile_edge: u32,
}

impl Tuning {
    pub(crate) const GPU: Self = Self {
        name: "gpu",
        rasterizes_in_compute: false,
        packs_voxels: false,
        stretches_voxels: true,
        prefers_multiview: true,
        blends_lines_in_tiles: false,
        background_tile_edge: 1024,
    };
    pub(crate) const SOFTWARE: Self = Self {
        name: "software",
        rasterizes_in_compute: true,
        packs_voxels: true,
        stretches_voxels: false,
        prefers_multiview: false,
        blends_lines_in_tiles: true,
        background_tile_edge: 256,
    };

    pub(crate) fn from_env(is_software: bool) -> Result<Self> {
        Self::named(&std::env::var_os(VARIABLE).unwrap_or_default().to_string_lossy(), is_software)
    }

    /// The tuning that `name` asks for or, if that is empty, the one that suits the driver.
    fn named(name: &str, is_software: bool) -> Result<Self> {
        match name.trim().to_lowercase().as_str() {
            "" if is_software => Ok(Self::SOFTWARE),
            "" | "gpu" => Ok(Self::GPU),
            "software" => Ok(Self::SOFTWARE),
            _ => Err(Error::Unsupported(format!("{VARIABLE}={name} is not known: use gpu or software, or unset it"))),
        }
    }
}

impl DeviceProfile {
    pub(super) fn of(adapter: &wgpu::Adapter, device: &wgpu::Device) -> Result<Self> {
        let allows = |format, flag| format_allows(adapter, device, format, flag);
        let is_filterable = |&format: &TextureFormat| allows(format, TextureFormatFeatureFlags::FILTERABLE);
        let capabilities = Capabilities {
            has_wide_atomics: device.features().contains(WIDE_ATOMICS),
            blends_float32: allows(TextureFormat::Rgba32Float, TextureFormatFeatureFlags::BLENDABLE),
            filterable: VOLUME_FORMATS.into_iter().filter(is_filterable).collect(),
            max_texture_edge: device.limits().max_texture_dimension_2d,
        };
        Ok(Self { capabilities, tuning: Tuning::from_env(is_software(adapter))? })
    }

    /// The profile of a device with every optional ability.
    #[cfg(test)]
    pub(crate) fn capable(tuning: Tuning) -> Self {
        let filterable = VOLUME_FORMATS.into();
        let capabilities =
            Capabilities { has_wide_atomics: true, blends_float32: true, filterable, max_texture_edge: 16384 };
        Self { capabilities, tuning }
    }
}

impl Capabilities {
    /// Whether a volume's texture in this format can be sampled trilinearly.
    pub(crate) fn filters(&self, format: TextureFormat) -> bool {
        !VOLUME_FORMATS.contains(&format) || self.filterable.contains(&format)
    }
}

/// Whether `format` can be used on `device` in the way that `flag` names.
pub(super) fn format_allows(
    adapter: &wgpu::Adapter,
    device: &wgpu::Device,
    format: TextureFormat,
    flag: TextureFormatFeatureFlags,
) -> bool {
    let features = if device.features().contains(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES) {
        adapter.get_texture_format_features(format)
    } else {
        format.guaranteed_format_features(device.features())
    };
    device.features().contains(format.required_features()) && features.flags.contains(flag)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_variable_overrides_the_kind_of_driver() {
        let name = |value, is_software| Tuning::named(value, is_software).map(|tuning| tuning.name);
        assert_eq!([name("", true), name(" ", false)], [Ok("software"), Ok("gpu")]);
        assert_eq!([name("GPU", true), name("software", false)], [Ok("gpu"), Ok("software")]);
        assert!(name("cpu", true).unwrap_err().to_string().contains("LAMPYR_DEVICE_PROFILE=cpu"));
    }
}
