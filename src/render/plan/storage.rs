//! How each volume is stored on the GPU. Extraction asks this before it uploads.

use wgpu::TextureFormat;

use super::volumes::engine;
use crate::data::{GradientCode, Table, TransferFunction, Volume, Voxels};
use crate::gpu::DeviceProfile;
use crate::passes::volume::{Encoding, Precision, Scaled, Storage, TransferKey, full_scale};
use crate::scene::{Engine, Methods, VolumeObject};

/// Past this, a texture of four channels is not worth its memory.
const MOST_PACKED_BYTES: u64 = 1 << 30;
/// A volume with more voxels takes seconds to upload again.
const LARGE: u64 = 1 << 25;
/// A smaller gain is not worth a pass over the voxels.
const MIN_STRETCH: f32 = 16.0;

pub(in crate::render) fn transfer_key(methods: &Methods, object: &VolumeObject) -> TransferKey {
    TransferKey { ray_mode: object.ray_mode(), slabs: engine(methods.engine, object.slices) == Engine::Slices }
}

pub(in crate::render) fn volume_storage(
    profile: &DeviceProfile,
    volume: &Volume,
    function: &TransferFunction,
    object: &VolumeObject,
) -> Storage {
    use TextureFormat::*;
    let count = volume.size().as_u64vec3().element_product();
    let filters = |format| profile.capabilities.filters(format);
    let can_pack = |format: TextureFormat| {
        let bytes = count * u64::from(format.block_copy_size(None).unwrap_or(16));
        profile.tuning.packs_voxels && bytes <= MOST_PACKED_BYTES && filters(format)
    };
    // A maximum intensity projection is not lit, but a large volume keeps its gradients for when its mode changes.
    let needs_gradients = if count > LARGE { object.shade } else { object.is_lit() };
    // The gain maps the `steepest` difference of stored values to `limit`, the most that the channel holds.
    let code = |limit: f32, bias, steepest: f32| GradientCode { gain: limit / steepest, bias, limit };
    let span = ((volume.range()[1] - volume.range()[0]) / volume.rescale()[0]).max(1.0);
    let (plain, packed, gradient_code) = match volume.voxels() {
        // Eight bits are spent on the gentle slopes, where rounding would show.
        Voxels::U8(_) => (R8Unorm, Rgba8Unorm, code(126.0, 128.0, span.min(63.0))),
        Voxels::I16(_) => (R16Snorm, Rgba16Snorm, code(32767.0, 0.0, span)),
        Voxels::U16(_) => (R16Unorm, Rgba16Unorm, code(32767.0, 32768.0, span)),
        Voxels::F32(_) => (R32Float, Rgba32Float, code(1e30, 0.0, 1e30)),
    };
    let gaps = volume.has_gaps();
    let gains_by_rounding = packed == Rgba32Float && needs_gradients && !can_pack(packed) && can_pack(Rgba16Unorm);
    if gains_by_rounding && !gaps && Table::is_coarser_than_16_bits(volume, function, object.ray_mode()) {
        let encoding = Encoding::WithGradient(code(32767.0, 32768.0, 65535.0));
        return Storage { encoding, format: Rgba16Unorm, is_rounded: true };
    }

    let range = Table::useful_range(volume, function, object.ray_mode());
    let keeps_values = !gaps && range == volume.range();
    let scaled = |precision| Encoding::Scaled(Scaled { precision, range, gaps });
    let (encoding, format) = if keeps_values && can_pack(packed) && needs_gradients {
        (Encoding::WithGradient(gradient_code), packed)
    } else if keeps_values && can_pack(packed) && packed == Rgba8Unorm {
        // With wider voxels, the larger texels cost as much as the filtering saves.
        (Encoding::WithNeighbours, packed)
    } else if keeps_values && filters(plain) {
        let [least, greatest] = volume.stored_range();
        let gain = (full_scale(volume.voxels()) / (greatest - least).max(1.0)).floor();
        let stretches = profile.tuning.stretches_voxels && gain >= MIN_STRETCH;
        (if stretches { Encoding::Stretched(gain) } else { Encoding::Plain }, plain)
    } else if filters(Rg32Float) {
        (scaled(Precision::Float32), if gaps { Rg32Float } else { R32Float })
    } else if filters(Rgba16Unorm) {
        (scaled(Precision::TwoUnorm16), if gaps { Rgba16Unorm } else { Rg16Unorm })
    } else {
        (scaled(Precision::TwoFloat16), if gaps { Rgba16Float } else { Rg16Float })
    };
    Storage { encoding, format, is_rounded: false }
}
