//! The formats of elements, and the texture formats that hold them.

use gpu_core::wgpu::{TextureFormat, TextureSampleType};

/// Defines [`Format`]. Each row gives a type of component, its WGSL type, and the variant and
/// texture format for 1, 2 and 4 components.
macro_rules! formats {
    ($($what:literal as $wgsl:literal {
        $one:ident = $r:ident, $two:ident = $rg:ident, $four:ident = $rgba:ident
    })*) => {
        /// The type of one element of a [`Channel`](crate::Channel), named as wgpu names vertex formats.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Format {
            $(
                #[doc = concat!("One ", $what, "; `", $wgsl, "` in WGSL.")]
                $one,
                #[doc = concat!("Two ", $what, "s; `vec2<", $wgsl, ">` in WGSL.")]
                $two,
                #[doc = concat!("Four ", $what, "s; `vec4<", $wgsl, ">` in WGSL.")]
                $four,
            )*
        }

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$one, Self::$two, Self::$four),*];

            /// How many numbers an element has: 1, 2 or 4.
            pub const fn components(self) -> u32 {
                match self {
                    $(Self::$one)|* => 1,
                    $(Self::$two)|* => 2,
                    $(Self::$four)|* => 4,
                }
            }

            /// The WGSL type of one component.
            pub(crate) const fn scalar(self) -> &'static str {
                match self {
                    $(Self::$one | Self::$two | Self::$four => $wgsl,)*
                }
            }

            /// The texture format that has `components` components of this format's type.
            pub(crate) const fn texture_format(self, components: u32) -> TextureFormat {
                match self {
                    $(Self::$one | Self::$two | Self::$four => match components {
                        1 => TextureFormat::$r,
                        2 => TextureFormat::$rg,
                        _ => TextureFormat::$rgba,
                    },)*
                }
            }
        }
    };
}

formats! {
    "8-bit unsigned integer" as "u32" { Uint8 = R8Uint, Uint8x2 = Rg8Uint, Uint8x4 = Rgba8Uint }
    "8-bit signed integer" as "i32" { Sint8 = R8Sint, Sint8x2 = Rg8Sint, Sint8x4 = Rgba8Sint }
    "16-bit unsigned integer" as "u32" {
        Uint16 = R16Uint, Uint16x2 = Rg16Uint, Uint16x4 = Rgba16Uint
    }
    "16-bit signed integer" as "i32" {
        Sint16 = R16Sint, Sint16x2 = Rg16Sint, Sint16x4 = Rgba16Sint
    }
    "32-bit unsigned integer" as "u32" {
        Uint32 = R32Uint, Uint32x2 = Rg32Uint, Uint32x4 = Rgba32Uint
    }
    "32-bit signed integer" as "i32" {
        Sint32 = R32Sint, Sint32x2 = Rg32Sint, Sint32x4 = Rgba32Sint
    }
    "0-to-1 byte" as "f32" { Unorm8 = R8Unorm, Unorm8x2 = Rg8Unorm, Unorm8x4 = Rgba8Unorm }
    "−1-to-1 byte" as "f32" { Snorm8 = R8Snorm, Snorm8x2 = Rg8Snorm, Snorm8x4 = Rgba8Snorm }
    "16-bit float" as "f32" { Float16 = R16Float, Float16x2 = Rg16Float, Float16x4 = Rgba16Float }
    "32-bit float" as "f32" { Float32 = R32Float, Float32x2 = Rg32Float, Float32x4 = Rgba32Float }
}

impl Format {
    /// The size of an element in bytes.
    pub fn size(self) -> u32 {
        let unpacked = self.texture_format(self.components());
        unpacked.block_copy_size(None).expect("a colour format has a size")
    }

    pub(crate) fn sample_type(self) -> TextureSampleType {
        match self.scalar() {
            "u32" => TextureSampleType::Uint,
            "i32" => TextureSampleType::Sint,
            _ => TextureSampleType::Float { filterable: false },
        }
    }
}
