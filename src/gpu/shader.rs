//! WGSL modules, and what naga says that their entry points bind.

use std::hash::{Hash, Hasher};

use naga::valid::{Capabilities, GlobalUse, ModuleInfo, ValidationFlags, Validator};
use wgpu::{BindingType, BufferBindingType, ShaderStages, TextureSampleType, TextureViewDimension};

/// WGSL files that are joined into one module.
#[derive(Debug)]
pub(crate) struct Shader {
    pub name: &'static str,
    pub files: &'static [&'static str],
}

/// A [`Shader`] from files under `wgsl/`, named after the first.
macro_rules! wgsl {
    ($name:literal $(, $library:literal)*) => {
        $crate::gpu::Shader {
            name: $name,
            files: &[
                include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/wgsl/", $name, ".wgsl")),
                $(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/wgsl/", $library, ".wgsl")),)*
            ],
        }
    };
}
pub(crate) use wgsl;

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Shader {}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// A shader, with the file that completes it for one variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Program {
    pub shader: &'static Shader,
    pub variant: Option<&'static Shader>,
}

impl From<&'static Shader> for Program {
    fn from(shader: &'static Shader) -> Self {
        Self { shader, variant: None }
    }
}

/// A resource that a pipeline's shaders use.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    /// The name of the WGSL variable, by which the resource is bound.
    pub name: String,
    pub entry: wgpu::BindGroupLayoutEntry,
    pub written: bool,
}

pub(crate) struct Parsed {
    pub module: naga::Module,
    pub info: ModuleInfo,
}

impl Program {
    /// Panics on invalid WGSL: every shader is built in, and a test parses them all.
    pub fn parse(self) -> Parsed {
        let name = self.shader.name;
        let source = [self.shader.files, self.variant.map_or(&[], |variant| variant.files)].concat().concat();
        let module = naga::front::wgsl::parse_str(&source)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string_with_path(&source, name)));
        let info = Validator::new(ValidationFlags::all(), Capabilities::all())
            .validate(&module)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string_with_path(&source, name)));
        Parsed { module, info }
    }
}

impl Parsed {
    /// Returns the resources that the named entry points use, in binding order.
    pub fn slots(&self, entry_points: &[&str]) -> Vec<Slot> {
        let users =
            self.module.entry_points.iter().enumerate().filter(|(_, entry)| entry_points.contains(&&*entry.name));
        let users: Vec<_> = users.map(|(index, entry)| (entry.stage, self.info.get_entry_point(index))).collect();
        let mut slots = Vec::new();
        for (handle, variable) in self.module.global_variables.iter() {
            let (mut visibility, mut usage, mut filtered) = (ShaderStages::NONE, GlobalUse::empty(), false);
            for (stage, info) in users.iter().filter(|(_, info)| !info[handle].is_empty()) {
                visibility |= match stage {
                    naga::ShaderStage::Vertex => ShaderStages::VERTEX,
                    naga::ShaderStage::Fragment => ShaderStages::FRAGMENT,
                    _ => ShaderStages::COMPUTE,
                };
                usage |= info[handle];
                filtered |= info
                    .sampling_set
                    .iter()
                    .any(|pair| pair.image == handle && filters(&self.module.global_variables[pair.sampler]));
            }
            if let (Some(place), Some(name), false) = (&variable.binding, &variable.name, usage.is_empty()) {
                let ty = self.binding_type(variable, filtered);
                slots.push(Slot {
                    name: name.clone(),
                    entry: wgpu::BindGroupLayoutEntry { binding: place.binding, visibility, ty, count: None },
                    written: usage.intersects(GlobalUse::WRITE | GlobalUse::ATOMIC)
                        || matches!(ty, BindingType::StorageTexture { .. }),
                });
            }
        }
        slots.sort_by_key(|slot| slot.entry.binding);
        slots
    }

    fn binding_type(&self, variable: &naga::GlobalVariable, filterable: bool) -> BindingType {
        let inner = &self.module.types[variable.ty].inner;
        match (variable.space, inner) {
            (naga::AddressSpace::Uniform, _) => BindingType::Buffer {
                ty: BufferBindingType::Uniform,
                has_dynamic_offset: true,
                min_binding_size: wgpu::BufferSize::new(inner.size(self.module.to_ctx()).into()),
            },
            (naga::AddressSpace::Storage { access }, _) => BindingType::Buffer {
                ty: BufferBindingType::Storage { read_only: !access.contains(naga::StorageAccess::STORE) },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            (_, naga::TypeInner::Sampler { .. }) if filters(variable) => {
                BindingType::Sampler(wgpu::SamplerBindingType::Filtering)
            }
            (_, naga::TypeInner::Sampler { .. }) => BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering),
            (_, naga::TypeInner::Image { class: naga::ImageClass::Storage { format, .. }, .. }) => {
                BindingType::StorageTexture {
                    access: wgpu::StorageTextureAccess::WriteOnly,
                    format: match format {
                        naga::StorageFormat::Rgba8Unorm => wgpu::TextureFormat::Rgba8Unorm,
                        naga::StorageFormat::R32Float => wgpu::TextureFormat::R32Float,
                        _ => unreachable!("no shader writes {format:?}"),
                    },
                    view_dimension: TextureViewDimension::D2,
                }
            }
            (_, &naga::TypeInner::Image { dim, arrayed, class }) => {
                let view_dimension = match (dim, arrayed) {
                    (naga::ImageDimension::Cube, _) => TextureViewDimension::Cube,
                    (naga::ImageDimension::D3, _) => TextureViewDimension::D3,
                    (_, true) => TextureViewDimension::D2Array,
                    (_, false) => TextureViewDimension::D2,
                };
                let sample_type = match class {
                    naga::ImageClass::Sampled { kind: naga::ScalarKind::Uint, .. } => TextureSampleType::Uint,
                    _ => TextureSampleType::Float { filterable },
                };
                BindingType::Texture { sample_type, view_dimension, multisampled: false }
            }
            _ => unreachable!("{:?} is no kind of resource that lampyr binds", variable.name),
        }
    }
}

/// WGSL does not say whether a sampler filters, so its name does.
fn filters(sampler: &naga::GlobalVariable) -> bool {
    !sampler.name.as_ref().is_some_and(|name| name.starts_with("nearest"))
}
