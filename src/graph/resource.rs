//! A frame's resources, and the handles by which passes name them.

use glam::UVec2;
use wgpu::{BufferUsages, TextureUsages};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Buffer(pub(super) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TextureShape {
    pub size: UVec2,
    pub layers: u32,
    pub format: wgpu::TextureFormat,
}

impl TextureShape {
    pub fn one_layer(size: UVec2, format: wgpu::TextureFormat) -> Self {
        Self { size, layers: 1, format }
    }

    /// A 3D texture counts as one layer.
    pub fn of(texture: &wgpu::Texture) -> Self {
        let layers =
            if texture.dimension() == wgpu::TextureDimension::D3 { 1 } else { texture.depth_or_array_layers() };
        Self { size: UVec2::new(texture.width(), texture.height()), layers, format: texture.format() }
    }

    /// The layout of one layer in a buffer, whose rows wgpu requires to be padded.
    pub(super) fn staged(self) -> Staged {
        let row_bytes = u64::from(self.size.x * self.format.block_copy_size(None).unwrap_or(4));
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT.into());
        Staged { rows: self.size.y.into(), row_bytes, stride }
    }
}

/// Some or all of a texture's layers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Texture {
    pub(super) id: usize,
    pub(super) first_layer: u32,
    pub shape: TextureShape,
}

impl Texture {
    pub(super) fn whole(id: usize, shape: TextureShape) -> Self {
        Self { id, first_layer: 0, shape }
    }

    pub fn layers(self, first: u32, layers: u32) -> Self {
        Self { first_layer: self.first_layer + first, shape: TextureShape { layers, ..self.shape }, ..self }
    }
}

/// A value in the frame's uniform buffer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Uniform {
    pub(super) offset: u32,
    pub(super) size: u32,
}

/// Anything that a shader variable can be bound to.
#[derive(Clone, Debug)]
pub(crate) enum Binding {
    Uniform(Uniform),
    Buffer(Buffer),
    Texture(Texture),
    Sampler(wgpu::Sampler),
}

impl From<Uniform> for Binding {
    fn from(uniform: Uniform) -> Self {
        Self::Uniform(uniform)
    }
}

impl From<Buffer> for Binding {
    fn from(buffer: Buffer) -> Self {
        Self::Buffer(buffer)
    }
}

impl From<Texture> for Binding {
    fn from(texture: Texture) -> Self {
        Self::Texture(texture)
    }
}

/// Pooled resources of equal shape can stand in for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Buffer { size: u64, usage: BufferUsages },
    Texture { shape: TextureShape, usage: TextureUsages },
}

/// The layout of a resource in a buffer that it is copied to or from.
#[derive(Clone, Copy)]
pub(super) struct Staged {
    pub rows: u64,
    pub row_bytes: u64,
    pub stride: u64,
}

impl Shape {
    pub fn staged(self) -> Staged {
        match self {
            Self::Buffer { size, .. } => Staged { rows: 1, row_bytes: size, stride: size },
            Self::Texture { shape, .. } => shape.staged(),
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Raw {
    Buffer(wgpu::Buffer),
    Texture(wgpu::Texture),
}

pub(super) enum Origin {
    Transient,
    /// Cached across frames, under a hash of everything that its content depends on.
    Kept(u64),
    Imported(Raw),
    Output(wgpu::TextureView),
    /// Mapped once the frame is done.
    Staging,
}

pub(super) struct Resource {
    pub label: String,
    pub shape: Shape,
    pub origin: Origin,
}

impl Resource {
    pub fn use_buffer(&mut self, how: BufferUsages) {
        if let Shape::Buffer { usage, .. } = &mut self.shape {
            *usage |= how;
        }
    }

    pub fn use_texture(&mut self, how: TextureUsages) {
        if let Shape::Texture { usage, .. } = &mut self.shape {
            *usage |= how;
        }
    }
}
