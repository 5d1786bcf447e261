//! The structs that the shaders share with Rust.
//!
//! Time does not appear in them. Velocities are displacements in one substep, and accelerations
//! are changes of those.

use glam::{Mat4, UVec2, UVec4, Vec2, Vec3, Vec4};

use crate::pattern::{Grid, Tables};
use crate::{Fabric, NONE};

/// The most that bending may add to (ω·substep)² in a sheet. Bending also pushes along directions
/// that a constraint then undoes, and there a ripple grows unless this times `BENDING_LEAD` in
/// `sheet_bending.wgsl` is below 1.
const STIFFEST_RIPPLE: f32 = 0.6;
/// A compliance that turns a constraint off.
const SLACK: f32 = 1e30;
/// The share of a substep's corrections that a sheet's next substep starts with. Tension changes
/// little between the two, so this stiffens the sheet as further iterations would. Towards 1, the
/// finest ripples go undamped. Bending feeds them too, so stiff bending lowers the share.
const HOLD_OVER: f32 = 0.6;

/// A [`Particle`] in a buffer; `particle.wgsl` says why.
pub(crate) type PackedParticle = [UVec4; 2];

gpu_core::wgsl_struct! {
    pub(crate) struct Particle {
        /// From its garment's origin, along the world's axes.
        pub(crate) position: Vec3,
        /// The inverse mass, but for the fabric's density. Zero for a pin.
        pub(crate) inverse_area: f32,
        /// The move that it is about to make. Constraints work on this, since a substep of gravity
        /// can be less than the rounding error of a position.
        displacement: Vec3,
        /// A pin's target, or a free particle's nearest tether.
        pub(crate) link: u32,
    }

    /// Where the pose takes a particle, from its garment's origin.
    pub(crate) struct Target {
        old_position: Vec4,
        /// With the most that a held particle strays from it in `w`.
        position: Vec4,
    }

    /// The point that a garment's particles are measured from. It stays near them.
    pub(crate) struct Origin {
        position: Vec4,
        /// What this step adds to positions after rotating them; `w` is 1 if it does either.
        shift: Vec4,
    }

    /// A garment in one step.
    pub(crate) struct Garment {
        pub(super) transform: Mat4,
        /// What happens to its state before the step: a teleport, or its transform after a reset.
        pub(super) motion: Mat4,
        /// A sphere that holds all its colliders throughout the step.
        pub(super) collider_bounds: Vec4,
        pub(super) sheet: Sheet,
        pub(super) material: Material,
        pub(super) tables: Tables,
        /// Where its part of each buffer starts, and how long that is.
        pub(super) first_word: u32,
        pub(super) first_edge: u32,
        pub(super) first_particle: u32,
        pub(super) particles: u32,
        pub(super) first_vertex: u32,
        pub(super) vertices: u32,
        pub(super) first_target: u32,
        pub(super) targets: u32,
        pub(super) first_collider: u32,
        pub(super) colliders: u32,
        /// Among the particles that collide with their garment, or `NONE`.
        pub(super) first_contact: u32,
        pub(super) contact_distance: f32,
        pub(super) extent: f32,
        pub(super) middle: u32,
        pub(super) reset: u32,
        pub(super) teleported: u32,
        /// Which of the step's buffers has its pose, or `NONE`; then a `BoundPose`'s two numbers.
        pub(super) pose_buffer: u32,
        pub(super) pose_offset: u32,
        pub(super) pose_stride: u32,
        pub(super) padding: u32,
    }

    /// Each `Vec3` is for rows, columns and diagonals.
    pub(crate) struct Sheet {
        lengths: Vec3,
        columns: u32,
        compliances: Vec3,
        rows: u32,
        stiffnesses: Vec3,
        hold_over: f32,
    }

    pub(crate) struct Material {
        stretch_compliance: f32,
        bending_stiffness: f32,
        /// The length that a tether's length is counted in, with the stretch that is allowed.
        tether_unit: f32,
        damping: f32,
        drag: f32,
        friction: f32,
        thickness: f32,
    }

    pub(crate) struct Substep {
        pub(super) gravity: Vec3,
        /// The fraction of the step that is left after this substep.
        pub(super) remaining: f32,
        pub(super) wind: Vec3,
        /// The fraction of the step that one substep is.
        pub(super) share: f32,
        /// Two waves, whose product is the gusts: cycles in a metre, and the phase in cycles.
        pub(super) gust_waves: [Vec4; 2],
        pub(super) gust_strength: Vec4,
    }
}

impl Particle {
    pub(crate) fn at_rest(position: Vec3, inverse_area: f32) -> Self {
        Self { position, inverse_area, displacement: Vec3::ZERO, link: NONE }
    }
}

impl Material {
    pub(super) fn new(fabric: &Fabric, tables: &Tables, air_density: f32, rate: f32) -> Self {
        Self {
            stretch_compliance: (fabric.stretch_compliance * inertia(fabric, rate)).min(1e20),
            bending_stiffness: fabric.bending_stiffness / inertia(fabric, rate),
            tether_unit: tables.tether_unit * (1.0 + fabric.max_stretch),
            damping: -(-fabric.damping / rate).exp_m1(),
            drag: (0.5 * air_density * fabric.drag / fabric.density).min(1e9),
            friction: fabric.friction,
            thickness: fabric.thickness,
        }
    }
}

impl Sheet {
    pub(super) fn new(Grid { size, spacing }: Grid, fabric: &Fabric, rate: f32) -> Self {
        let (Vec2 { x, y }, area) = (spacing, spacing.element_product());
        let lengths = spacing.extend(spacing.length());
        let exists = size.cmpgt(UVec2::ONE);
        let exists = glam::BVec3::new(exists.x, exists.y, exists.all());

        // A thin plate's energy, in second differences along rows, along columns and across cells.
        let (x2, y2) = (x * x, y * y);
        let weights = Vec3::select(exists, Vec3::new(y2 / x2, x2 / y2, 2.0), Vec3::ZERO);
        let stiffest = STIFFEST_RIPPLE * area / (16.0 * weights.element_sum()).max(1.0);
        let stiffness = (fabric.bending_stiffness / inertia(fabric, rate) / area).min(stiffest);
        let hold_over = HOLD_OVER * (1.0 - stiffness / stiffest);

        // Each cell has its own four sides, so a side has half the stiffness of a strip that wide.
        let compliances = Vec3::new(
            fabric.stretch_compliance * 2.0 * x / y,
            fabric.stretch_compliance * 2.0 * y / x,
            fabric.shear_compliance * 2.0 * area / spacing.length_squared(),
        ) * (inertia(fabric, rate) * (1.0 + hold_over));
        Self {
            lengths,
            columns: size.x,
            // Two pins side by side would otherwise divide zero by zero.
            compliances: Vec3::select(
                exists,
                compliances.clamp(Vec3::splat(1e-15), Vec3::splat(SLACK)),
                Vec3::splat(SLACK),
            ),
            rows: size.y,
            stiffnesses: weights * stiffness,
            hold_over,
        }
    }
}

/// Turns a physical compliance into one for masses that are areas and a time step of one.
fn inertia(fabric: &Fabric, rate: f32) -> f32 {
    fabric.density * rate * rate
}
