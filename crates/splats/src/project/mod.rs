//! The start of a frame, which both renderers share: projecting the objects, and sorting them.

mod records;
mod view;

use gpu_arrays::{Arrays, ComputeWriter, ComputeWriterOptions, Storage, WriteRange};
use gpu_core::{Arg, Batch, Buffer, Contents, Gpu, Result, Shader};

use crate::bundles::{self, Band};
use crate::{Camera, Object, RenderOptions, Scene, SortBy, Sorter};
use records::RecordSlot;
pub(crate) use records::Records;
use view::View;

#[derive(Debug)]
pub(crate) struct Projection {
    options: RenderOptions,
    /// Whether the tile renderer's boxes are written.
    binned: bool,
    /// One for each SH degree, compiled when it is first needed.
    writers: [Option<ComputeWriter>; Scene::MAX_SH_DEGREE as usize + 1],
    capacity: u32,
    records: Records,
    boxes: Buffer<u32>,
    keys: Arrays<Storage>,
    sorter: Sorter,
}

impl Projection {
    pub(crate) fn new(gpu: &Gpu, options: &RenderOptions, binned: bool) -> Result<Self> {
        options.check()?;
        Ok(Self {
            options: *options,
            binned,
            writers: Default::default(),
            capacity: 0,
            records: Records::new(gpu)?,
            boxes: Buffer::new(gpu, "splat boxes", 0)?,
            keys: Arrays::new(gpu, "splat depths", &[bundles::sort_keys()], 0, Storage)?,
            sorter: Sorter::new(gpu)?,
        })
    }

    /// Returns how many splats the objects have. A bin is `1 << bin_shift` pixels wide.
    pub(crate) fn record(
        &mut self,
        batch: &mut Batch<'_>,
        camera: &Camera,
        objects: &[Object<'_>],
        bin_shift: u32,
    ) -> Result<u32> {
        let gpu = self.keys.gpu().clone();
        batch.gpu().check_same("the splat renderer", &gpu)?;
        camera.check()?;
        let total = objects.iter().map(|object| u64::from(object.scene.count())).sum();
        let total = Records::check_capacity(&gpu, total)?;
        if total > self.capacity {
            let roomy = (self.capacity + self.capacity / 2).min(Records::max_capacity(&gpu));
            self.set_capacity(total.max(roomy))?;
        }
        batch.stage("project", |batch| {
            let mut first = 0;
            for object in objects {
                self.project(batch, object, View::new(camera, object, first, bin_shift)?)?;
                first += object.scene.count();
            }
            Ok(())
        })?;
        self.sorter.sort(batch, &self.keys, total, self.options.sort_bits)?;
        Ok(total)
    }

    fn project(&mut self, batch: &mut Batch<'_>, object: &Object<'_>, view: View) -> Result<()> {
        let degree = object.scene.sh_degree().min(self.options.max_sh_degree);
        let writer = match &mut self.writers[degree as usize] {
            Some(writer) => writer,
            empty => empty.insert(writer(batch.gpu(), &self.options, self.binned, degree)?),
        };
        let scene = object.scene.arrays();
        let mut args: Vec<Arg<'_>> = vec![
            ("scene", scene),
            ("projected", &self.records),
            ("boxes", &self.boxes),
            ("view", &view),
        ];
        args.extend(Band::up_to(degree).map(|band| (band.name(), scene as _)));
        let range = WriteRange::new(view.first, scene.count()).first(0);
        self.keys.write(batch, writer, range, &args)
    }

    /// `wgsl`, with `projected.wgsl` and a slot `projected` for the [`records`](Self::records).
    pub(crate) fn drawing_shader(&self, label: &str, wgsl: &'static str) -> Shader {
        shader(label, wgsl, &self.options).slot("projected", RecordSlot::Load)
    }

    pub(crate) fn records(&self) -> &Records {
        &self.records
    }

    /// The bins that each visible splat may reach, as `boxes.wgsl` reads them.
    pub(crate) fn boxes(&self) -> &Buffer<u32> {
        &self.boxes
    }

    pub(crate) fn sorter(&self) -> &Sorter {
        &self.sorter
    }

    pub(crate) fn set_capacity(&mut self, splats: u32) -> Result<()> {
        Records::check_capacity(self.keys.gpu(), splats.into())?;
        // If memory runs out part of the way, the next frame starts again.
        self.capacity = 0;
        self.records.set_capacity(splats)?;
        self.boxes.set_capacity(if self.binned { splats } else { 0 }, Contents::Discard)?;
        self.keys.set_capacity(splats, Contents::Discard)?;
        self.sorter.set_capacity(splats)?;
        self.capacity = splats;
        Ok(())
    }

    pub(crate) fn byte_len(&self) -> u64 {
        self.records.byte_len()
            + self.boxes.byte_len()
            + self.keys.byte_len()
            + self.sorter.byte_len()
    }
}

fn shader(label: &str, wgsl: &'static str, options: &RenderOptions) -> Shader {
    Shader::new(label, wgsl)
        .source("projected.wgsl", include_str!("projected.wgsl"))
        .constant("MIN_ALPHA", options.min_alpha)
}

fn writer(gpu: &Gpu, options: &RenderOptions, binned: bool, degree: u32) -> Result<ComputeWriter> {
    let term = |band: Band| format!(" + {0}_color({0}_sh(index), direction)", band.name());
    let terms: String = Band::up_to(degree).map(term).collect();
    let view_color = format!(
        "fn view_color(index: u32, direction: vec3f) -> vec3f {{ return vec3f(0.0){terms}; }}"
    );
    let project = shader("project.wgsl", include_str!("project.wgsl"), options)
        .source("harmonics.wgsl", include_str!("harmonics.wgsl"))
        .source("view colour", view_color)
        .include(&bundles::splat_reader("scene"))
        .constant("BINNED", binned)
        .constant("BY_DISTANCE", options.sort_by == SortBy::Distance)
        .slot("projected", RecordSlot::Store)
        .write::<u32>("boxes")
        .param::<View>("view");
    let project =
        Band::up_to(degree).fold(project, |shader, band| shader.include(&band.reader(band.name())));
    let options = ComputeWriterOptions::default().label("project splats").workgroup_size(256);
    ComputeWriter::new(gpu, &[bundles::sort_keys()], &project, &options)
}
