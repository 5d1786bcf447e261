//! The structs that the shaders share with Rust.
//!
//! The unit of time is one substep, and masses are divided by the fabric's density. So a velocity
//! is a displacement in one substep, an acceleration is a change of that, and a mass is an area.

use bytemuck::Zeroable;
use glam::{Mat4, UVec2, UVec4, Vec2, Vec3, Vec4};

use super::storage::Place;
use crate::Fabric;
use crate::pattern::{Grid, ListTable, MAX_LEVELS, PatternData, Table, Tables};
use crate::stiffness::Stiffness;

/// A spring's force stops growing at this extension, in longest edges of its pattern.
const MAX_EXTENSION: f32 = 4.0;
/// How many fixed-point units the force has that displaces a particle by its pattern's longest
/// edge.
const FORCE_RESOLUTION: f32 = (1 << 28) as f32;
/// The stiffness with which a pin holds its neighbours, relative to the particles' stiffest mode.
const PIN_STIFFNESS: f32 = 0.5;
/// A mesh's tethers are lengthened by this fraction of its extent, times the share of each force
/// that its coarse levels take. Its geodesic distances are uneven, so taut tethers would hold some
/// particles and not their neighbours, and pucker the cloth.
const MESH_TETHER_EXTRA: f32 = 0.03;
/// A mesh whose level 0 has a larger gain than this is too coarse to pucker, and keeps taut
/// tethers.
const COARSE_GAIN: f32 = 0.2;
/// A fold counts as a crease if its radius is under this many bending lengths, which is tighter
/// than the fabric's own weight folds it. Creases are stiffer, or crushed triangles would lock into
/// knots.
const CREASE_RADIUS: f32 = 0.7;
const EARTH_GRAVITY: f32 = 9.81;
/// A crease's extra stiffness, in bending stiffnesses for each substep of `bending_lead`. That much
/// damping uses as much of the stability limit.
const CREASE_PER_LEAD: f32 = 3.0;

gpu_core::wgsl_struct! {
    /// Where the pose puts a particle at the start and the end of this step, relative to its
    /// garment's origin.
    pub(crate) struct Target {
        old_position: Vec4,
        /// `w` is the particle's maximum distance from the target.
        position: Vec4,
    }

    /// A target's place on a body: a point of `triangle`, and the offset from it in the tangent
    /// frame of each corner. The `w` of `second` and of `third` is that corner's barycentric
    /// weight.
    pub(crate) struct Binding {
        first: Vec3,
        triangle: u32,
        second: Vec4,
        third: Vec4,
    }

    /// A grab, a pin or a release of one particle.
    pub(crate) struct Hold {
        /// A grabbed particle's goal in the world, and the fraction of the way that it covers in a
        /// substep.
        pub(super) goal: Vec3,
        pub(super) fraction: f32,
        pub(super) garment: u32,
        pub(super) particle: u32,
        /// The new values of these fields of the `Particle`.
        pub(super) area: f32,
        pub(super) link: u32,
        /// Its target, if its pattern pins it, or `NONE`.
        pub(super) anchor: u32,
        pub(super) padding: u32,
        pub(super) more_padding: UVec2,
    }

    /// A garment or a body in one step.
    pub(crate) struct Garment {
        pub(super) transform: Mat4,
        /// The rigid motion that is applied to its particles before the step: a teleport, or after
        /// a reset its transform.
        pub(super) motion: Mat4,
        /// `origins.wgsl` writes these two. Particles are relative to `origin`. `shift` is added to
        /// them after `motion` has rotated them, and its `w` is 1 if they need either.
        pub(super) origin: Vec4,
        pub(super) shift: Vec4,
        /// A sphere that holds all its colliders throughout the step.
        pub(super) collider_bounds: Vec4,
        pub(super) sheet: Sheet,
        pub(super) material: Material,
        pub(super) levels: [Level; MAX_LEVELS],
        pub(super) tables: Tables,
        pub(super) level_count: u32,
        /// Its range in each buffer, as a start and a count. `first_word` is in `tables`, and
        /// `first_reaction` in `forces`. A sheet's `first_side` is `NONE`.
        pub(super) first_word: u32,
        pub(super) first_side: u32,
        pub(super) sides: u32,
        pub(super) triangles: u32,
        pub(super) first_particle: u32,
        pub(super) particles: u32,
        pub(super) first_reaction: u32,
        pub(super) first_vertex: u32,
        pub(super) vertices: u32,
        pub(super) first_target: u32,
        pub(super) targets: u32,
        /// Also the index of its first load. A body has one load and no colliders.
        pub(super) first_collider: u32,
        pub(super) colliders: u32,
        pub(super) origin_slot: u32,
        /// Its pattern's `Kind`, and its layer or `NONE`.
        pub(super) kind: u32,
        pub(super) layer: u32,
        pub(super) has_contacts: u32,
        /// Its rest table in `tables`, or `NONE` unless it collides with itself.
        pub(super) first_rest: u32,
        pub(super) first_facet: u32,
        pub(super) first_patch_word: u32,
        pub(super) first_ball: u32,
        /// Zero unless it collides with itself as balls.
        pub(super) ball_width: f32,
        /// The body that its targets follow or `NONE`, and whether they are bound to it in this
        /// step.
        pub(super) bound_to: u32,
        pub(super) binds: u32,
        /// These two are as in its `PatternData`.
        pub(super) extent: f32,
        pub(super) middle: u32,
        pub(super) reset: u32,
        pub(super) teleported: u32,
        /// Which of the step's buffers has its pose, or `NONE`. The offset and the stride are in
        /// floats, and a stride of 0 means joint matrices.
        pub(super) pose_buffer: u32,
        pub(super) pose_offset: u32,
        pub(super) pose_stride: u32,
        pub(super) more_padding: UVec2,
    }

    /// A sheet's rest lengths and stiffnesses. In a `Vec2`, x is along rows and y along columns.
    pub(crate) struct Sheet {
        spacing: Vec2,
        springs: Vec2,
        /// For second differences along rows, along columns and across cells.
        bending: Vec3,
        shear: f32,
    }

    /// A garment's fabric, in the solver's units.
    pub(crate) struct Material {
        /// These three are as in [`Stiffness`].
        stretch: f32,
        bending: f32,
        bending_lead: f32,
        /// A mesh's hinge of this width becomes a crease at one radian, and is then stiffer by up
        /// to `crease`.
        crease_width: f32,
        crease: f32,
        /// A hinge softens if one of its triangles is lower than this.
        thin_height: f32,
        /// The fixed-point unit of `forces`.
        force_unit: f32,
        max_extension: f32,
        /// The unit of a tether's stored length, in metres, enlarged by the stretch that is
        /// allowed.
        tether_unit: f32,
        /// Added to the length of every tether, in metres; see `MESH_TETHER_EXTRA`.
        tether_extra_length: f32,
        /// The fraction of its velocity that a particle loses in a substep.
        damping: f32,
        /// The deceleration from air over the square of the speed, in 1/m.
        drag: f32,
        friction: f32,
        pub(super) thickness: f32,
        density: f32,
        /// The pattern's median edge.
        spacing: f32,
    }

    /// One level of the preconditioner; see `pattern/levels/mod.rs`.
    pub(crate) struct Level {
        size: UVec2,
        /// In `nodes`, or for level 0 in `forces`.
        first_node: u32,
        /// Its weight in the sum of accelerations; see `stiffness.rs`.
        gain: f32,
        /// The stiffness of a node whose children are all pinned, over that of a free one.
        pin_stiffness: f32,
        areas: Table<f32>,
        children: ListTable,
        parents: Table<UVec4>,
        padding: u32,
    }

    /// The parameters of one substep.
    pub(crate) struct Substep {
        pub(super) gravity: Vec3,
        /// The fraction of the step that is left after this substep.
        pub(super) remaining: f32,
        pub(super) wind: Vec3,
        /// The fraction of the step that one substep is.
        pub(super) fraction: f32,
        /// Two waves, whose product is the gusts: cycles in a metre, and the phase in cycles.
        pub(super) gust_waves: [Vec4; 2],
        pub(super) gust_strength: f32,
        pub(super) seconds: f32,
        /// Converts an impulse, as mass times displacement, to its contribution to the step's mean
        /// force.
        pub(super) impulse_to_force: f32,
        pub(super) padding: u32,
    }
}

impl Material {
    pub(super) fn new(
        pattern: &PatternData,
        fabric: &Fabric,
        stiffness: &Stiffness,
        air_density: f32,
        rate: f32,
    ) -> Self {
        // The constant allows for drag, which can be as stiff as a particle's own inertia.
        let particle_stiffness = pattern.mean_area * (stiffness.eigenvalues[0] + 2.0);
        let bending_length = (fabric.bending_stiffness / (fabric.density * EARTH_GRAVITY)).cbrt();
        Self {
            stretch: stiffness.stretch,
            bending: stiffness.bending,
            bending_lead: stiffness.bending_lead,
            crease_width: (CREASE_RADIUS * bending_length).max(1e-6),
            crease: CREASE_PER_LEAD * stiffness.bending_lead * stiffness.bending,
            thin_height: pattern.thin_height,
            force_unit: (particle_stiffness * pattern.longest_edge / FORCE_RESOLUTION).max(1e-30),
            max_extension: MAX_EXTENSION * pattern.longest_edge,
            tether_unit: pattern.tether_unit * (1.0 + fabric.max_stretch),
            tether_extra_length: if pattern.grid.is_some() || stiffness.gains[0] > COARSE_GAIN {
                0.0
            } else {
                MESH_TETHER_EXTRA * pattern.extent * (1.0 - stiffness.gains[0])
            },
            damping: -(-fabric.damping / rate).exp_m1(),
            drag: (0.5 * air_density * fabric.drag / fabric.density).min(1e9),
            friction: fabric.friction,
            thickness: fabric.thickness,
            density: fabric.density,
            spacing: pattern.spacing,
        }
    }
}

impl Sheet {
    pub(super) fn new(Grid { spacing, .. }: Grid, stiffness: &Stiffness) -> Self {
        let (Vec2 { x, y }, area) = (spacing, spacing.element_product());
        Self {
            spacing,
            springs: stiffness.stretch * Vec2::new(y / x, x / y),
            bending: stiffness.bending / area * Vec3::new((y / x).powi(2), (x / y).powi(2), 2.0),
            shear: stiffness.shear * spacing.length_squared() / (4.0 * area),
        }
    }
}

impl Level {
    pub(super) fn all(
        pattern: &PatternData,
        stiffness: &Stiffness,
        place: &Place,
    ) -> [Self; MAX_LEVELS] {
        let (mut records, mut next_node) = ([Self::zeroed(); MAX_LEVELS], place.node);
        for (at, level) in pattern.levels.iter().enumerate() {
            let below = stiffness.eigenvalues[at.saturating_sub(1)];
            records[at] = Self {
                size: level.size,
                first_node: if at == 0 { place.force } else { next_node },
                gain: stiffness.gains[at],
                pin_stiffness: below / stiffness.eigenvalues[at]
                    * if at == 1 { PIN_STIFFNESS } else { 1.0 },
                areas: level.areas,
                children: level.children,
                parents: level.parents,
                padding: 0,
            };
            next_node += if at == 0 { 0 } else { level.count() };
        }
        records
    }
}
