//! Colours a mesh's constraints so that one workgroup can run many colours without a dispatch each.
//!
//! A patch is a set of particles that fits in workgroup memory, with constraints among them in
//! colours that share no particle. The patches of a pass share none either. The first pass takes
//! most constraints, the second the seams between its patches, and a third what is left of those.

use super::Data;
use super::mesh::{Constraint, Lists};
use crate::{NONE, word};

/// Their positions and displacements fill the 16 KiB of workgroup memory that every device has.
pub(crate) const PATCH_PARTICLES: u32 = 512;
/// The threads of a workgroup, and so the most constraints in a colour.
pub(crate) const PATCH_THREADS: u32 = 128;

/// Fills in `edges` and `passes`. In the words, a patch is its number of particles, its number of
/// colours, its particles, and the first edge of each colour and of the one after the last.
pub(super) fn build(data: &mut Data, mut constraints: Vec<Constraint>) {
    data.edges.reserve(constraints.len());
    while !constraints.is_empty() {
        let entries = constraints.iter().zip(0..).flat_map(|((corners, edge), index)| {
            corners[..2 + 2 * edge.bends as usize].iter().map(move |&corner| (corner, index))
        });
        let touching = Lists::new(data.particles.len(), entries);
        let mut pass = Pass {
            constraints: &constraints,
            taken: vec![false; constraints.len()],
            numbers: vec![NONE; data.particles.len()],
            first_number: 0,
            particles: Vec::new(),
            used: Vec::new(),
            colours: Vec::new(),
        };
        let mut patches = Vec::new();
        for seed in 0..word(constraints.len()) {
            let mut next = pass.particles.len();
            pass.take(seed);
            while let Some(&particle) = pass.particles.get(next) {
                touching.of(particle).iter().for_each(|&constraint| pass.take(constraint));
                next += 1;
            }
            // Small pieces share a patch, but a piece that would not fit is better off in its own.
            if word(pass.particles.len()) > PATCH_PARTICLES * 3 / 4 {
                patches.push(pass.close(data));
            }
        }
        if !pass.particles.is_empty() {
            patches.push(pass.close(data));
        }
        data.passes.push(patches);
        let mut taken = pass.taken.into_iter();
        constraints.retain(|_| taken.next() == Some(false));
    }
}

struct Pass<'a> {
    constraints: &'a [Constraint],
    taken: Vec<bool>,
    /// Particles are numbered as they join patches; the open patch has those from `first_number`.
    numbers: Vec<u32>,
    first_number: u32,
    /// The open patch: its particles, the colours that each is in, and each colour's constraints.
    particles: Vec<u32>,
    used: Vec<u64>,
    colours: Vec<Vec<u32>>,
}

impl Pass<'_> {
    /// Adds a constraint to the open patch, if it is free to join and fits.
    fn take(&mut self, constraint: u32) {
        if self.taken[constraint as usize] {
            return;
        }
        let (corners, edge) = &self.constraints[constraint as usize];
        let corners = &corners[..2 + 2 * edge.bends as usize];
        let (mut used, mut size) = (0, word(self.particles.len()));
        for &corner in corners {
            match self.numbers[corner as usize] {
                NONE => size += 1,
                number if number < self.first_number => return,
                number => used |= self.used[(number - self.first_number) as usize],
            }
        }
        let mut colour = used.trailing_ones() as usize;
        while self.colours.get(colour).is_some_and(|full| word(full.len()) == PATCH_THREADS) {
            used |= 1 << colour;
            colour = used.trailing_ones() as usize;
        }
        if size > PATCH_PARTICLES || used == u64::MAX {
            return;
        }
        for &corner in corners {
            let number = &mut self.numbers[corner as usize];
            if *number == NONE {
                *number = self.first_number + word(self.particles.len());
                self.particles.push(corner);
                self.used.push(0);
            }
            self.used[(*number - self.first_number) as usize] |= 1 << colour;
        }
        if colour == self.colours.len() {
            self.colours.push(Vec::new());
        }
        self.colours[colour].push(constraint);
        self.taken[constraint as usize] = true;
    }

    /// Writes the open patch out, and returns where it is.
    fn close(&mut self, data: &mut Data) -> u32 {
        let size = word(self.particles.len());
        let offset = data.table([size, word(self.colours.len())]);
        data.words.append(&mut self.particles);
        for colour in self.colours.drain(..) {
            data.words.push(word(data.edges.len()));
            data.edges.extend(colour.into_iter().map(|constraint| {
                let (corners, mut edge) = self.constraints[constraint as usize];
                let [a, b, c, d] =
                    corners.map(|corner| self.numbers[corner as usize] - self.first_number);
                (edge.ends, edge.wings) = (a | b << 16, c | d << 16);
                edge
            }));
        }
        data.words.push(word(data.edges.len()));
        self.used.clear();
        self.first_number += size;
        offset
    }
}
