//! The start of a frame, which both renderers share: projecting the objects, and sorting them.

mod pick;
mod records;
mod view;

use gpu_arrays::{Arrays, Storage, Store};
use gpu_core::{
    Arg, Batch, Buffer, Contents, Gpu, Kernel, Lazy, Readback, Result, Shader, Variants,
};

use crate::budget::{Part, Plan, Planner};
use crate::bundles::{self, Band};
use crate::{Camera, Object, RenderOptions, Scene, SortBy, Sorter};
pub use pick::Pick;
use pick::Picker;
use records::RecordSlot;
pub(crate) use records::Records;
pub(crate) use view::MARGIN;
use view::{Look, View};

/// What a projecting kernel is compiled for, so that no frame pays for what it does not use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Variant {
    sh_degree: u32,
    orthographic: bool,
    has_look: bool,
    has_levels: bool,
}

impl Variant {
    fn all(options: &RenderOptions) -> impl Iterator<Item = Self> {
        (0..=options.max_sh_degree.min(Scene::MAX_SH_DEGREE)).flat_map(|sh_degree| {
            (0..8).map(move |flags| {
                let [orthographic, has_look, has_levels] = [1, 2, 4].map(|bit| flags & bit != 0);
                Self { sh_degree, orthographic, has_look, has_levels }
            })
        })
    }
}

#[derive(Debug)]
pub(crate) struct Projection {
    options: RenderOptions,
    /// Whether the tile renderer's boxes are written.
    binned: bool,
    kernels: Variants<Variant, Kernel>,
    planner: Planner,
    capacity: u32,
    records: Records,
    boxes: Buffer<u32>,
    keys: Arrays<Storage>,
    sorter: Sorter,
    /// The size of the last frame's picture, for picking. `None` if that frame failed, or if its
    /// records have been discarded.
    size: Option<[u32; 2]>,
    /// Where the objects of that frame lie among its splats.
    plan: Plan,
    picker: Lazy<Picker>,
}

impl Projection {
    pub(crate) fn new(gpu: &Gpu, options: &RenderOptions, binned: bool) -> Result<Self> {
        options.check()?;
        let options = *options;
        let build = move |gpu: &Gpu, variant| projecting_kernel(gpu, &options, binned, variant);
        let pick = Shader::new("pick.wgsl", include_str!("pick.wgsl"))
            .include(&record_functions(&options));
        Ok(Self {
            options,
            binned,
            kernels: Variants::new(gpu, Variant::all(&options), build),
            planner: Planner::new(gpu, options.budget)?,
            capacity: 0,
            records: Records::new(gpu)?,
            boxes: Buffer::new(gpu, "splat boxes", 0)?,
            keys: Arrays::new(gpu, "splat depths", &[bundles::sort_keys()], 0, Storage)?,
            sorter: Sorter::new(gpu)?,
            size: None,
            plan: Plan::default(),
            picker: Lazy::new(gpu, move |gpu| Picker::new(gpu, pick.clone())),
        })
    }

    /// Records projecting and sorting, and returns how many splats were projected, culled ones
    /// included. A bin is `1 << bin_shift` pixels wide.
    pub(crate) fn record(
        &mut self,
        batch: &mut Batch<'_>,
        camera: &Camera,
        objects: &[Object<'_>],
        bin_shift: u32,
    ) -> Result<u32> {
        self.size = None;
        let gpu = self.keys.gpu().clone();
        batch.gpu().check_same("the splat renderer", &gpu)?;
        camera.check()?;
        let plan = self.planner.plan(batch, camera, objects)?;
        let total = plan.places;
        if total > self.capacity {
            let roomy = (self.capacity + self.capacity / 2).min(Records::max_capacity(&gpu));
            self.set_capacity(total.max(roomy))?;
        }
        self.keys.set_count(total)?;
        batch.stage("project", |batch| {
            plan.parts.iter().try_for_each(|part| {
                let object = &objects[part.object];
                let view = View::new(camera, object, bin_shift)?;
                self.project(batch, (object, part), view, camera.is_orthographic())
            })
        })?;
        self.plan = plan;
        self.sorter.sort(batch, &self.keys, total, self.options.sort_bits)?;
        self.size = Some(camera.size());
        Ok(total)
    }

    /// Records finding the splat that shows most at `pixel` in the last frame.
    pub(crate) fn record_pick(
        &mut self,
        batch: &mut Batch<'_>,
        pixel: [u32; 2],
    ) -> Result<Readback<Option<Pick>>> {
        pick::check_pixel(pixel, self.size)?;
        let picker = self.picker.get()?;
        picker.record(batch, &self.records, &self.sorter, (&self.planner, &self.plan), pixel)
    }

    fn project(
        &mut self,
        batch: &mut Batch<'_>,
        (object, part): (&Object<'_>, &Part),
        view: View,
        orthographic: bool,
    ) -> Result<()> {
        let degree = object.scene.sh_degree().min(self.options.max_sh_degree);
        let look = Look::new(object)?;
        let (has_look, has_levels) = (look.is_some(), object.scene.tables().is_some());
        let variant = Variant { sh_degree: degree, orthographic, has_look, has_levels };
        let kernel = self.kernels.get(variant)?;
        let (scene, keys) = (object.scene.arrays(), self.keys.target("sort_keys"));
        let mut args: Vec<Arg<'_>> = vec![
            ("scene", scene),
            ("projected", &self.records),
            ("boxes", &self.boxes),
            ("keys", &keys),
            ("view", &view),
        ];
        args.extend(self.planner.assignment_args(part, object));
        args.extend(Band::up_to(degree).map(|band| (band.name(), scene as _)));
        args.extend(look.as_ref().map(|look| ("look", look as _)));
        kernel.dispatch(batch, part.threads, &args)
    }

    /// `projected.wgsl` and a slot `projected` for the [`records`](Self::records), to include.
    pub(crate) fn record_reader(&self) -> Shader {
        record_functions(&self.options).slot("projected", RecordSlot::Load)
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

    pub(crate) fn set_budget(&mut self, budget: Option<u32>) {
        self.planner.budget = budget;
    }

    pub(crate) fn set_capacity(&mut self, splats: u32) -> Result<()> {
        Records::check_capacity(self.keys.gpu(), splats.into())?;
        // If memory runs out part of the way, the next frame starts again.
        (self.capacity, self.size) = (0, None);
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
            + self.planner.byte_len()
            + self.picker.used().map_or(0, Picker::byte_len)
    }
}

fn record_functions(options: &RenderOptions) -> Shader {
    Shader::new("projected.wgsl", include_str!("projected.wgsl"))
        .constant("MIN_ALPHA", options.min_alpha)
}

fn projecting_kernel(
    gpu: &Gpu,
    options: &RenderOptions,
    binned: bool,
    variant: Variant,
) -> Result<Kernel> {
    let Variant { sh_degree: degree, orthographic, has_look, has_levels } = variant;
    let look = if has_look {
        Shader::new("look.wgsl", include_str!("look.wgsl")).param::<Look>("look")
    } else {
        Shader::new("plain.wgsl", include_str!("plain.wgsl"))
    };
    let term = |band: Band| format!(" + {0}_color({0}_sh(index), direction)", band.name());
    let terms: String = Band::up_to(degree).map(term).collect();
    let view_color = format!(
        "fn view_color(index: u32, direction: vec3f) -> vec3f {{ return vec3f(0.0){terms}; }}"
    );
    let project = Shader::new("project splats", include_str!("project.wgsl"))
        .include(&record_functions(options))
        .source("footprint.wgsl", include_str!("footprint.wgsl"))
        .source("harmonics.wgsl", include_str!("harmonics.wgsl"))
        .source("view colour", view_color)
        .include(&bundles::splat_reader("scene"))
        .include(&Planner::assignment_shader(has_levels))
        .slot("keys", Store::new(&bundles::sort_keys()))
        .constant("BINNED", binned)
        .include(&look)
        .constant("ORTHOGRAPHIC", orthographic)
        // Parallel rays have no eye to measure from.
        .constant("BY_DISTANCE", options.sort_by == SortBy::Distance && !orthographic)
        .slot("projected", RecordSlot::Store)
        .write::<u32>("boxes")
        .param::<View>("view");
    let project =
        Band::up_to(degree).fold(project, |shader, band| shader.include(&band.reader(band.name())));
    Kernel::new(gpu, &project.workgroup_size([256]))
}
