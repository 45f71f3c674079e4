//! Structs that Rust and WGSL share.

/// A struct with a twin of the same name in WGSL. A test compares the two layouts.
pub(crate) trait ShaderStruct: bytemuck::Pod {
    #[cfg(test)]
    fn layout() -> Layout;
}

#[cfg(test)]
#[derive(Debug, PartialEq)]
pub(crate) struct Layout {
    pub name: String,
    pub size: usize,
    /// Names and offsets, without the padding, whose names start with an underscore.
    pub fields: Vec<(String, usize)>,
}

/// Declares a [`ShaderStruct`].
macro_rules! shader_struct {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $kind:ty,)*
    }) => {
        $(#[$meta])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
        $vis struct $name {
            $($(#[$field_meta])* $field_vis $field: $kind,)*
        }

        impl $crate::gpu::ShaderStruct for $name {
            #[cfg(test)]
            fn layout() -> $crate::gpu::Layout {
                let mut fields = vec![$((stringify!($field).to_owned(), std::mem::offset_of!($name, $field)),)*];
                fields.retain(|field| !field.0.starts_with('_'));
                $crate::gpu::Layout { name: stringify!($name).to_owned(), size: size_of::<$name>(), fields }
            }
        }
    };
}
pub(crate) use shader_struct;
