//! glTF's base colours and their textures.

use glam::{Vec3, Vec4};

use super::buffers::Buffers;
use super::schema::{Document, Material, entry};
use crate::data::{Texture, Wrap};
use crate::formats::mesh::geometry::Paint;
use crate::formats::mesh::texture;
use crate::formats::presets::color_space::srgb_from_linear;
use crate::formats::{Parsed, Remarks};

/// A texture's index and, for a cutout, the alpha cutoff.
type TextureKey = (usize, Option<u8>);

/// Returns a [`Paint`] for each of the file's materials.
pub(super) fn paints(document: &Document, buffers: &Buffers, remarks: &mut Remarks) -> Vec<Paint> {
    let keys = document.materials.iter().filter_map(texture_key);
    let textures = texture::read_each(keys, |key, remarks| read_texture(document, buffers, key, remarks), remarks);
    if document.materials.iter().any(|material| material.alpha_mode == "BLEND") {
        remarks.push("has translucent materials, which are drawn solid but for the holes in their textures.".into());
    }
    let paint = |material: &Material| {
        let surface = material.surface();
        let factor = surface.base_color_factor.map_or(Vec3::ONE, |factor| Vec4::from(factor).truncate());
        Paint {
            color: Some(factor.saturate().map(srgb_from_linear)),
            texture: texture_key(material).and_then(|key| textures.get(&key).cloned()),
            texture_from_uv: surface.base_color_texture.as_ref().map(|used| used.texture_from_uv()).unwrap_or_default(),
        }
    };
    document.materials.iter().map(paint).collect()
}

fn texture_key(material: &Material) -> Option<TextureKey> {
    /// The alpha cutoff for a blended material, which gets holes only where it is nearly transparent.
    const FAINT: f32 = 0.1;
    let cutoff = match &*material.alpha_mode {
        "MASK" => Some(material.alpha_cutoff.unwrap_or(0.5)),
        "BLEND" => Some(FAINT),
        _ => None,
    };
    Some((material.surface().base_color_texture.as_ref()?.index, cutoff.map(|alpha| (255.0 * alpha).ceil() as u8)))
}

fn read_texture(
    document: &Document,
    buffers: &Buffers,
    (index, cutoff): TextureKey,
    remarks: &mut Remarks,
) -> Parsed<Texture> {
    let texture = entry(&document.textures, "textures", index)?;
    let source = texture.source.ok_or(format!("`textures[{index}]` is neither PNG nor JPEG"))?;
    let picture = texture::decode(&buffers.image(source)?, None, remarks);
    let mut pixels = picture.map_err(|cause| format!("`images[{source}]`: {cause}"))?;
    if let Some(cutoff) = cutoff {
        pixels.pixels_mut().for_each(|pixel| pixel[3] = if pixel[3] >= cutoff { 255 } else { 0 });
    }
    let sampler = texture.sampler.map(|sampler| entry(&document.samplers, "samplers", sampler)).transpose()?;
    let wrap = sampler.map_or([0; 2], |sampler| [sampler.wrap_s, sampler.wrap_t]).map(|code| match code {
        33071 => Wrap::Clamp,
        33648 => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    Ok(Texture { pixels, wrap, cutout: cutoff.is_some() })
}
