//! The bundles of view-dependent colour.

use std::ops::Range;

use gpu_arrays::{Bundle, Format, Reader, Store};
use gpu_core::Shader;

/// A band of spherical harmonics above the base colour. Each has a bundle of its own, which holds
/// the red, green and blue of each coefficient in turn, as `f16`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Band {
    /// 3 coefficients in 20 bytes: the channels `a` and `b` of `sh1`.
    One = 1,
    /// 5 coefficients in 32 bytes: the channels `a` and `b` of `sh2`.
    Two,
    /// 7 coefficients in 48 bytes: the channels `a` to `c` of `sh3`.
    Three,
    /// 9 coefficients in 56 bytes: the channels `a` to `d` of `sh4`.
    Four,
}

impl Band {
    /// The bands of a scene of this degree.
    pub fn up_to(degree: u32) -> impl Iterator<Item = Self> {
        [Self::One, Self::Two, Self::Three, Self::Four].into_iter().take(degree as usize)
    }

    /// Its bundle.
    pub fn bundle(self) -> Bundle {
        self.channels().fold(Bundle::new(self.name()), |bundle, (name, words)| {
            let format = match words.len() {
                1 => Format::Uint32,
                2 => Format::Uint32x2,
                _ => Format::Uint32x4,
            };
            bundle.channel(name, format)
        })
    }

    /// Declares these, here for band 1, for a shader to [include](Shader::include):
    ///
    /// ```wgsl
    /// fn pack_sh1(sh: array<vec3f, 3>) -> PackedSh1  // a member for each channel
    /// fn unpack_sh1(packed: PackedSh1) -> array<vec3f, 3>
    /// ```
    pub fn functions(self) -> Shader {
        let (band, count) = (self as usize, self.coefficients().len());
        let ty = |words: &Range<usize>| match words.len() {
            1 => "u32".to_owned(),
            len => format!("vec{len}u"),
        };
        let members = list(self.channels().map(|(name, words)| format!("{name}: {}", ty(&words))));

        let value =
            |at| if at < 3 * count { format!("sh[{}][{}]", at / 3, at % 3) } else { "0.0".into() };
        let word = |at| format!("pack_halves_({}, {})", value(2 * at), value(2 * at + 1));
        let packed = list(
            self.channels().map(|(_, words)| format!("{}({})", ty(&words), list(words.map(word)))),
        );

        let halves: Vec<_> = self
            .channels()
            .flat_map(|(name, words)| {
                (0..2 * words.len()).map(move |at| {
                    let component =
                        if words.len() == 1 { String::new() } else { format!("[{}]", at / 2) };
                    format!("unpack2x16float(packed.{name}{component})[{}]", at % 2)
                })
            })
            .collect();
        let unpacked =
            list(halves.chunks(3).take(count).map(|rgb| format!("vec3f({})", rgb.join(", "))));

        let wgsl = format!(
            "struct PackedSh{band} {{ {members} }}
fn pack_sh{band}(sh: array<vec3f, {count}>) -> PackedSh{band} {{ return PackedSh{band}({packed}); }}
fn unpack_sh{band}(packed: PackedSh{band}) -> array<vec3f, {count}> {{ return array({unpacked}); }}"
        );
        super::splat_functions().source(self.name(), wgsl)
    }

    /// The [`functions`](Self::functions), a slot `name` that a scene's arrays fill, and
    /// `fn name_sh(index: u32)`, which returns the band's coefficients.
    pub fn reader(self, name: &str) -> Shader {
        let (band, count) = (self as usize, self.coefficients().len());
        let loads =
            list(self.channels().map(|(channel, _)| format!("{name}_load_{channel}(index)")));
        let load = format!(
            "fn {name}_sh(index: u32) -> array<vec3f, {count}> {{
    return unpack_sh{band}(PackedSh{band}({loads}));
}}"
        );
        self.functions().source(name, load).slot(name, Reader::new(&self.bundle()))
    }

    /// The [`functions`](Self::functions), a slot `name` that `arrays.target(band.name())` fills,
    /// and `fn name_store_sh(index: u32, sh)`, which takes the band's coefficients.
    pub fn store(self, name: &str) -> Shader {
        let (band, count) = (self as usize, self.coefficients().len());
        let store =
            |(channel, _)| format!("    {name}_store_{channel}(index, packed.{channel});\n");
        let stores: String = self.channels().map(store).collect();
        let store = format!(
            "fn {name}_store_sh(index: u32, sh: array<vec3f, {count}>) {{
    let packed = pack_sh{band}(sh);\n{stores}}}"
        );
        self.functions().source(name, store).slot(name, Store::new(&self.bundle()))
    }

    /// The name of its bundle.
    pub fn name(self) -> &'static str {
        ["sh1", "sh2", "sh3", "sh4"][self as usize - 1]
    }

    /// Where its coefficients lie in [`Scene::sh`](crate::Scene::sh).
    pub fn coefficients(self) -> Range<usize> {
        let band = self as usize;
        band * band - 1..(band + 1) * (band + 1) - 1
    }

    /// Each channel's name, and the range of the band's 32-bit words that it holds. A range of
    /// three is padded to four, since no texture format has three words.
    pub(crate) fn channels(self) -> impl Iterator<Item = (&'static str, Range<usize>)> {
        let words = (3 * self.coefficients().len()).div_ceil(2);
        let starts = (0..words).step_by(4);
        let ranges =
            starts.map(move |start| start..start + (words - start).min(4).next_power_of_two());
        ["a", "b", "c", "d"].into_iter().zip(ranges)
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
