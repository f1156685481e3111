//! Structs that Rust fills and WGSL reads, declared once.

use glam::{UVec2, UVec3, Vec2, Vec3, Vec4};

/// A type that both languages lay out alike.
pub trait Shared {
    const ALIGN: usize;
    fn wgsl_name() -> String;
}

/// What every uniform starts with. If a shader reads a uniform's first number, Mesa 22's software driver may
/// compile it again for each dispatch, and keeps every copy.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Unread([u32; 4]);

macro_rules! shared {
    ($($rust:ty => $wgsl:literal, $align:literal;)*) => {$(
        impl Shared for $rust {
            const ALIGN: usize = $align;
            fn wgsl_name() -> String {
                $wgsl.into()
            }
        }
    )*};
}

shared! {
    f32 => "f32", 4;
    u32 => "u32", 4;
    UVec2 => "vec2u", 8;
    UVec3 => "vec3u", 16;
    Vec2 => "vec2f", 8;
    Vec3 => "vec3f", 16;
    Vec4 => "vec4f", 16;
    Unread => "vec4u", 16;
}

impl<T: Shared, const N: usize> Shared for [T; N] {
    const ALIGN: usize = T::ALIGN;
    fn wgsl_name() -> String {
        format!("array<{}, {N}>", T::wgsl_name())
    }
}

/// Declares a struct with a `wgsl()` that returns its twin. A field that WGSL would place
/// elsewhere fails to compile.
macro_rules! gpu_struct {
    ($(#[$about:meta])* $visibility:vis struct $name:ident { $($(#[$field_about:meta])* $field:ident: $kind:ty,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C, align(16))]
        $visibility struct $name {
            $($(#[$field_about])* pub $field: $kind,)*
        }

        const _: () = {
            $(assert!(std::mem::offset_of!($name, $field) % <$kind as $crate::plan::layout::Shared>::ALIGN == 0);)*
        };

        impl $name {
            pub fn wgsl() -> String {
                use $crate::plan::layout::Shared;
                let fields = [$(format!("    {}: {},\n", stringify!($field), <$kind>::wgsl_name())),*];
                format!("struct {} {{\n{}}}\n", stringify!($name), fields.concat())
            }
        }

        impl $crate::plan::layout::Shared for $name {
            const ALIGN: usize = 16;
            fn wgsl_name() -> String {
                stringify!($name).into()
            }
        }
    };
}

pub(crate) use gpu_struct;
