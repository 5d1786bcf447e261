#![doc = include_str!("../README.md")]

mod grid;
mod groups;
mod loop_limit;
mod pairs;
mod positions;
mod self_test;
mod sorter;
mod tree;
mod triangles;
mod vectors;

pub use gpu_core::{self, Error, Result};

pub use grid::{Grid, GridBuilder, GridSlot};
pub use groups::Groups;
pub use pairs::{Keep, PairFinder, PairReport, Pairs};
pub use positions::Positions;
pub use self_test::SELF_TEST;
pub use tree::{Aabb, Tree, TreeBuilder, TreeSlot};
pub use triangles::{TriangleBoxes, geometry_functions};

const COORDINATES: &str = include_str!("coordinates.wgsl");

fn check_distance(name: &str, distance: f32) -> Result<()> {
    if distance.is_finite() && distance >= 0.0 {
        return Ok(());
    }
    Err(Error::invalid(format_args!("the {name} {distance}"), "it must be finite and not negative"))
}
