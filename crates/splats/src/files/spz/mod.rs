//! Niantic's SPZ: quantised columns, in one gzip stream (versions 1 to 3) or a zstd stream each.

#[cfg(feature = "spz-write")]
pub(super) mod write;

use std::f32::consts::FRAC_1_SQRT_2;
use std::io::{self, Read, SeekFrom};

use flate2::bufread::GzDecoder;
use glam::{Quat, Vec3};
use ruzstd::decoding::StreamingDecoder;

use super::decode::{
    USUAL_DILATION, array_at, bytes_to_vec3, color_from_dc, unit_quat, with_omitted,
};
use super::job::{Input, Job, check_length};
use super::{FileError, Result};
use crate::scene::sh_count;
use crate::{Antialiasing, Axes, Scene, Splat};

const ANTIALIASED: u8 = 0x01;
const HAS_EXTENSIONS: u8 = 0x02;
const AXES_EXTENSION: u32 = 0xadbe_0003;
/// The axes that the values of `AXES_EXTENSION` stand for, starting from 1.
const AXES_NAMES: &str = "LDB RDB LUB RUB LDF RDF LUF RUF LFD RFD LFU RFU LBD RBD LBU RBU";
/// A colour byte holds `255 * (0.5 + DC_SCALE * dc)`, where `dc` is the coefficient of band 0.
const DC_SCALE: f32 = 0.15;
/// A scale byte holds `(ln(scale) - LEAST_LOG_SCALE) * LOG_SCALE_STEPS`.
const LEAST_LOG_SCALE: f32 = -10.0;
const LOG_SCALE_STEPS: f32 = 16.0;
/// Deflate expands by this factor at most.
const DEFLATE_RATIO: u64 = 1032;
/// The fraction of the progress bar given to decompressing.
const UNPACKING: f32 = 0.8;

/// Centres, opacities, colours, scales, rotations and SH.
type Columns = [Vec<u8>; 6];

struct Header {
    version: u32,
    count: usize,
    sh_degree: u32,
    fraction_bits: u8,
    flags: u8,
    streams: u8,
}

pub(super) fn read(input: &mut dyn Input, job: &mut Job) -> Result<Scene> {
    let length = input.remaining()?;
    let (header, columns) = if input.peek(2)? == [0x1f, 0x8b] {
        let mut stream = Decompressor(GzDecoder::new(input));
        let header = Header::read(&mut stream)?;
        if header.size() / DEFLATE_RATIO > length {
            let detail = format!("{} splats cannot fit in {length} bytes", header.count);
            return Err(FileError::truncated(detail));
        }
        let columns = read_joined(&mut stream, &header, job)?;
        (header, columns)
    } else {
        let header = Header::read(input)?;
        let columns = if header.version < 4 {
            check_length(format_args!("{} splats", header.count), 16 + header.size(), length)?;
            read_joined(input, &header, job)?
        } else {
            read_streams(input, length, &header, job)?
        };
        (header, columns)
    };
    let shape = (header.count, header.sh_degree);
    let mut scene = job.build(UNPACKING..1.0, shape, |i, sh| header.decode(&columns, i, sh))?;
    if header.flags & ANTIALIASED != 0 {
        scene.set_antialiasing(Antialiasing::On { dilation: USUAL_DILATION });
    }
    Ok(scene)
}

/// Reads the layout of versions 1 to 3, in which all columns share one stream.
fn read_joined(stream: &mut dyn Read, header: &Header, job: &mut Job) -> Result<Columns> {
    header.check_limit(job)?;
    let mut columns = Columns::default();
    for (index, column) in columns.iter_mut().enumerate() {
        *column = read_column(stream, header, index, job)?;
    }
    // gzip checks its checksum at the end, after any extension records or vendors' columns.
    let rest = job.limit.read_all(stream)?;
    if header.flags & HAS_EXTENSIONS != 0 {
        job.stated_axes = stated_axes(&rest);
    }
    Ok(columns)
}

/// Reads version 4's table and streams. `length` counts from the start of the header.
fn read_streams(
    input: &mut dyn Input,
    length: u64,
    header: &Header,
    job: &mut Job,
) -> Result<Columns> {
    let mut rest_of_header = [0; 16];
    input.read_exact(&mut rest_of_header)?;
    let table_offset = u64::from(u32::from_le_bytes(array_at(&rest_of_header, 0)));
    let table_size = 16 * u64::from(header.streams);
    check_length("its table of streams", table_offset + table_size, length)?;
    let Some(extensions_size) = table_offset.checked_sub(32) else {
        return Err(FileError::invalid("the SPZ table of streams overlaps the header"));
    };
    job.stated_axes = stated_axes(&job.limit.read_all(input.take(extensions_size))?);

    let table = job.limit.read_all(input.take(table_size))?;
    let number = |entry: &[u8], at| u64::from_le_bytes(array_at(entry, at));
    let (packed, unpacked): (Vec<_>, Vec<_>) =
        table.chunks_exact(16).map(|entry| (number(entry, 0), number(entry, 8))).unzip();
    let end = packed.iter().fold(table_offset + table_size, |end, &size| end.saturating_add(size));
    check_length("its streams", end, length)?;
    let sizes: Vec<u64> = header.column_sizes().into_iter().filter(|&size| size > 0).collect();
    if !unpacked.starts_with(&sizes) {
        let message = format!("the SPZ streams are not the size of {} splats", header.count);
        return Err(FileError::invalid(message));
    }
    header.check_limit(job)?;

    // Only the last column can be empty where another is not.
    let mut columns = Columns::default();
    for (index, &size) in packed.iter().enumerate().take(sizes.len()) {
        let next = input.stream_position()? + size;
        let decoder = StreamingDecoder::new(input.take(size)).map_err(damaged)?;
        columns[index] = read_column(&mut Decompressor(decoder), header, index, job)?;
        input.seek(SeekFrom::Start(next))?;
    }
    Ok(columns)
}

/// Reads column `index`. Memory grows as bytes arrive, so a false count in the header cannot cause
/// a huge allocation.
fn read_column(
    stream: &mut dyn Read,
    header: &Header,
    index: usize,
    job: &mut Job,
) -> Result<Vec<u8>> {
    const STEP: u64 = 4 << 20;
    let (size, widths) = (header.column_sizes()[index], header.widths());
    let before = header.count * widths[..index].iter().sum::<usize>();
    let mut column = Vec::new();
    while let left @ 1.. = size - column.len() as u64 {
        if stream.take(left.min(STEP)).read_to_end(&mut column)? == 0 {
            return Err(FileError::truncated(format_args!(
                "it lacks some of its {} splats",
                header.count
            )));
        }
        job.progress(
            0.0..UNPACKING,
            before + column.len(),
            header.count * widths.iter().sum::<usize>(),
        );
    }
    Ok(column)
}

/// The axes that the extension records name, if any do.
fn stated_axes(mut records: &[u8]) -> Option<Axes> {
    let word = |bytes: &mut &[u8]| Some(u32::from_le_bytes(array_at(bytes.split_off(..4)?, 0)));
    loop {
        let (kind, size) = (word(&mut records)?, word(&mut records)?);
        let mut payload = records.split_off(..size as usize)?;
        if kind == AXES_EXTENSION {
            let index = word(&mut payload)?.checked_sub(1)?;
            return AXES_NAMES.split(' ').nth(index as usize)?.parse().ok();
        }
    }
}

impl Header {
    fn read(stream: &mut dyn Read) -> Result<Self> {
        let mut bytes = [0; 16];
        stream.read_exact(&mut bytes)?;
        if !bytes.starts_with(b"NGSP") {
            return Err(FileError::foreign(
                "this is not SPZ; if it is another format in gzip, unpack it",
            ));
        }
        let [sh_degree, fraction_bits, flags, streams] = array_at(&bytes, 12);
        let (version, sh_degree) = (u32::from_le_bytes(array_at(&bytes, 4)), u32::from(sh_degree));
        if !(1..=4).contains(&version) {
            let message = format!("SPZ version {version} is not one of 1 to 4");
            return Err(FileError::unsupported(message));
        }
        if sh_degree > Scene::MAX_SH_DEGREE || fraction_bits > 31 {
            return Err(FileError::invalid(format_args!(
                "the SPZ header has SH degree {sh_degree} and {fraction_bits} fraction bits, \
                 where 4 and 31 are the most"
            )));
        }
        let count = u32::from_le_bytes(array_at(&bytes, 8)) as usize;
        Ok(Self { version, count, sh_degree, fraction_bits, flags, streams })
    }

    /// The bytes of one splat in each column.
    fn widths(&self) -> [usize; 6] {
        let center = if self.version == 1 { 6 } else { 9 };
        let rotation = if self.version < 3 { 3 } else { 4 };
        [center, 1, 3, 3, rotation, 3 * sh_count(self.sh_degree)]
    }

    fn column_sizes(&self) -> [u64; 6] {
        self.widths().map(|width| width as u64 * self.count as u64)
    }

    fn size(&self) -> u64 {
        self.column_sizes().iter().sum()
    }

    fn check_limit(&self, job: &Job) -> Result<usize> {
        job.check_size(self.count as u64, self.sh_degree)?;
        job.limit.check("its unpacked columns", self.size())
    }

    fn decode(&self, columns: &Columns, index: usize, sh: &mut [Vec3]) -> Splat {
        let widths = self.widths();
        let [center, opacity, color, scale, rotation, coefficients] =
            std::array::from_fn(|i| &columns[i][index * widths[i]..][..widths[i]]);
        for (coefficient, bytes) in sh.iter_mut().zip(coefficients.chunks_exact(3)) {
            *coefficient = (bytes_to_vec3(bytes) - 128.0) / 128.0;
        }
        Splat {
            center: [0, 1, 2].map(|axis| self.coordinate(center, axis)).into(),
            opacity: f32::from(opacity[0]) / 255.0,
            color: color_from_dc((bytes_to_vec3(color) / 255.0 - 0.5) / DC_SCALE),
            scale: (bytes_to_vec3(scale) / LOG_SCALE_STEPS + LEAST_LOG_SCALE).exp(),
            rotation: decode_rotation(rotation),
        }
    }

    fn coordinate(&self, center: &[u8], axis: usize) -> f32 {
        if self.version == 1 {
            return half::f16::from_le_bytes(array_at(center, 2 * axis)).to_f32();
        }
        let [low, middle, high] = array_at(center, 3 * axis);
        (i32::from_le_bytes([0, low, middle, high]) >> 8) as f32
            / (1u32 << self.fraction_bits) as f32
    }
}

/// Versions 1 and 2 hold x, y and z in a byte each. Later ones hold the smallest three components
/// as a sign and 9 bits each, below the 2-bit index of the largest.
fn decode_rotation(bytes: &[u8]) -> Quat {
    let Ok(word) = bytes.try_into().map(u32::from_le_bytes) else {
        return unit_quat(with_omitted(bytes_to_vec3(bytes) / 127.5 - 1.0, 3));
    };
    let others = [20, 10, 0].map(|shift| {
        let magnitude = ((word >> shift) & 511) as f32 / 511.0 * FRAC_1_SQRT_2;
        if (word >> shift) & 512 == 0 { magnitude } else { -magnitude }
    });
    unit_quat(with_omitted(others.into(), (word >> 30) as usize))
}

fn damaged(error: impl std::fmt::Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("its compressed data is damaged: {error}"))
}

/// Wraps a decompressor, and reports its errors as damaged data instead of failed I/O.
struct Decompressor<R>(R);

impl<R: Read> Read for Decompressor<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        use io::ErrorKind::{InvalidInput, Other};
        let blame_data =
            |e: io::Error| if matches!(e.kind(), InvalidInput | Other) { damaged(e) } else { e };
        self.0.read(buffer).map_err(blame_data)
    }
}
