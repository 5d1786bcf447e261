//! The settings that a cloth is made with.

use gpu_core::{Gpu, check_limit};

use crate::settings::check_at_least;
use crate::solver::max_contacts_on;
use crate::{Error, Result};

/// Keeps the commands of one step within what a driver takes in a fraction of a second.
const MAX_SUBSTEPS: u32 = 10_000;
const DEFAULT_RATE: u32 = 1200;
/// An impact spreads through cloth by half an edge in each substep, and cloth that is struck faster
/// than that is crushed. Substeps are split until impacts spread at this many metres a second.
const MAX_IMPACT_SPEED: f32 = 4.8;
const MAX_SPLITS: u32 = 4;
const MAX_NEIGHBORS: u32 = 1024;

/// How cloth collides with its [`Collider`](crate::Collider)s and with itself. Against bodies and
/// other garments it always uses surfaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Contact {
    /// Vertex-triangle and edge-edge contact. Layers rest at the fabric's thickness.
    Surfaces,
    /// Only particles touch, which costs less. Layers rest a little more than an edge's length
    /// apart, and a collider thinner than that can slip through.
    Particles,
}

/// The settings of a [`Cloth`](crate::Cloth) that last as long as it does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct ClothOptions {
    substep_rate: Option<u32>,
    pub(crate) max_frame_time: f32,
    contact: Option<Contact>,
    pub(crate) max_neighbors: Option<u32>,
    pub(crate) max_contacts: Option<u32>,
    pub(crate) measure_loads: bool,
}

impl ClothOptions {
    /// Sets the substeps in a second. More of them cost more and allow stiffer fabrics. The default
    /// is 1,200: twenty in a frame of 1/60 s. Unless this is set, each is split into up to four while
    /// a garment with edges under 8 mm touches bodies, layers or itself as a surface.
    pub fn substep_rate(self, substep_rate: u32) -> Self {
        Self { substep_rate: Some(substep_rate), ..self }
    }

    /// Sets the most seconds that one step simulates, 0.1 by default. The rest of a longer frame
    /// is left out, so that a slow frame does not make the next one slower still.
    pub fn max_frame_time(self, max_frame_time: f32) -> Self {
        Self { max_frame_time, ..self }
    }

    /// Chooses how cloth collides with its colliders and itself. The default is
    /// [`Contact::Surfaces`], unless [`max_neighbors`](Self::max_neighbors) is set, which implies
    /// [`Contact::Particles`].
    pub fn contact(self, contact: Contact) -> Self {
        Self { contact: Some(contact), ..self }
    }

    /// Sets how many contacts between surfaces the whole cloth has room for, at 32 bytes each. The
    /// default is 16 for each triangle that takes part, or what the device's largest buffer holds.
    /// See [`Cloth::overflows`](crate::Cloth::overflows).
    pub fn max_contacts(self, max_contacts: u32) -> Self {
        Self { max_contacts: Some(max_contacts), ..self }
    }

    /// Makes each step add up the push of cloth on its colliders and bodies, for
    /// [`Cloth::read_loads`](crate::Cloth::read_loads). It slows contact, and is off by default.
    pub fn measure_loads(self, measure_loads: bool) -> Self {
        Self { measure_loads, ..self }
    }

    /// Sets the capacity of a particle's neighbour list with [`Contact::Particles`], up to 1,024.
    /// The default is 96, or as few as 48 where the device's largest buffer holds no more. See
    /// [`Cloth::overflows`](crate::Cloth::overflows).
    pub fn max_neighbors(self, max_neighbors: u32) -> Self {
        Self { max_neighbors: Some(max_neighbors), ..self }
    }

    pub(crate) fn chosen_contact(&self) -> Contact {
        self.contact.unwrap_or(self.max_neighbors.map_or(Contact::Surfaces, |_| Contact::Particles))
    }

    pub(crate) fn rate(&self) -> f32 {
        self.substep_rate.unwrap_or(DEFAULT_RATE) as f32
    }

    /// How many times to split a substep, for a garment with surface contact and a median edge of
    /// `spacing`.
    pub(crate) fn splits(&self, spacing: f32) -> u32 {
        let is_enough =
            |splits: &u32| spacing * (splits * DEFAULT_RATE) as f32 >= 2.0 * MAX_IMPACT_SPEED;
        self.substep_rate
            .map_or_else(|| (1..MAX_SPLITS).find(is_enough).unwrap_or(MAX_SPLITS), |_| 1)
    }

    pub(crate) fn check(&self, gpu: &Gpu) -> Result<()> {
        check_at_least("`substep_rate`", self.rate(), 1.0)?;
        check_at_least("`max_frame_time`", self.max_frame_time, 1.0 / self.rate())?;
        if self.max_frame_time * self.rate() > MAX_SUBSTEPS as f32 {
            let problem = format_args!("a step may have at most {MAX_SUBSTEPS} substeps");
            return Err(Error::invalid("`substep_rate` times `max_frame_time`", problem));
        }
        if let Some(max_contacts) = self.max_contacts {
            check_at_least("`max_contacts`", max_contacts as f32, 1.0)?;
            let most = max_contacts_on(gpu);
            check_limit("`max_contacts`", max_contacts, "contacts on this device", most)?;
        }
        let Some(max_neighbors) = self.max_neighbors else { return Ok(()) };
        check_at_least("`max_neighbors`", max_neighbors as f32, 1.0)?;
        check_limit("`max_neighbors`", max_neighbors, "neighbours of a particle", MAX_NEIGHBORS)
    }
}

impl Default for ClothOptions {
    fn default() -> Self {
        Self {
            substep_rate: None,
            max_frame_time: 0.1,
            contact: None,
            max_neighbors: None,
            max_contacts: None,
            measure_loads: false,
        }
    }
}
