//! PLY: the container, and the two ways that splats are stored in it.

#[cfg(feature = "compressed-ply")]
mod compressed;
mod header;
mod lines;
mod plain;
mod rows;
mod write;
#[cfg(feature = "compressed-ply")]
pub(super) mod write_compressed;

use std::io::Cursor;

use self::header::{Element, Header};
use self::lines::Lines;
use self::rows::{Body, Column, Layout};
use super::decode::{USUAL_DILATION, sh_degree_of};
use super::job::{Input, Job};
use super::{FileError, Result, text};
use crate::{Antialiasing, Axes, Scene};

/// The dilation assumed for Postshot's antialiased scenes. It is gsplat's, since Postshot does not
/// publish its own.
const POSTSHOT_DILATION: f32 = 0.3;

pub(super) fn read(input: &mut dyn Input, job: &mut Job) -> Result<Scene> {
    if text::utf16_order(&input.peek(2)?).is_some() {
        let bytes = job.limit.read_all(input)?;
        return read_utf8(&mut Cursor::new(text::to_utf8(&bytes)), job);
    }
    read_utf8(input, job)
}

fn read_utf8(input: &mut dyn Input, job: &mut Job) -> Result<Scene> {
    let mut lines = Lines::new(input)?;
    let header = Header::read(&mut lines)?;
    let Some(vertex) = header.element("vertex") else {
        return Err(FileError::foreign("this PLY has no `vertex` element, so it holds no splats"));
    };
    let mut body = Body::new(lines, &header);
    let mut scene = if vertex.has("packed_position") {
        #[cfg(not(feature = "compressed-ply"))]
        return Err(FileError::missing_feature("compressed PLY", "compressed-ply"));
        #[cfg(feature = "compressed-ply")]
        compressed::read(&header, vertex, &mut body, job)?
    } else {
        plain::read(&header, vertex, &mut body, job)?
    };
    scene.warnings.extend(body.finish()?);
    scene.set_antialiasing(antialiasing(&header));
    job.stated_axes = stated_axes(&header);
    Ok(scene)
}

fn stated_axes(header: &Header) -> Option<Axes> {
    // nerfstudio writes `Vertical Axis: z`. Brush writes `y` but means −y, which is PLY's default
    // anyway.
    let vertical = (header.setting("vertical axis") == Some("z")).then_some(Axes::RFU);
    header.setting("axes").and_then(|axes| axes.parse().ok()).or(vertical)
}

fn antialiasing(header: &Header) -> Antialiasing {
    let usual = match (header.setting("splatrendermode"), header.setting("postshot.anti_aliasing"))
    {
        (Some("mip"), _) => USUAL_DILATION,
        (None, Some("1" | "true" | "on" | "yes")) => POSTSHOT_DILATION,
        _ => return Antialiasing::Off,
    };
    let stated = header.setting("dilation").and_then(|text| text.parse().ok());
    Antialiasing::On { dilation: stated.filter(|d| (0.0..=4.0).contains(d)).unwrap_or(usual) }
}

/// The SH degree of an element, and the red, green and blue columns of each coefficient.
fn sh_columns(element: &Element, layout: &Layout) -> Result<(u32, Vec<[Column; 3]>)> {
    let values = element.properties.iter().filter(|p| p.name.starts_with("f_rest_")).count();
    let count = values / 3;
    let Some(degree) = sh_degree_of(count).filter(|_| values % 3 == 0) else {
        let message = format!("it has {values} f_rest properties, not 0, 9, 24, 45 or 72");
        return Err(FileError::invalid(message));
    };
    let coefficient = |k| layout.columns([0, 1, 2].map(|c| format!("f_rest_{}", c * count + k)));
    Ok((degree, (0..count).map(coefficient).collect::<Result<_>>()?))
}
