//! Cloth that meets itself.

use cloth::glam::{Affine3A, DVec3, Quat, Vec2, Vec3};
use cloth::{Cloth, ClothOptions, Contact, Fabric, Pattern, PatternOptions};
use test_support::{assert_error, baseline_gpu};

use crate::rig::*;

/// Whether the segment from `p` to `q` passes through the triangle, by signed volumes.
fn pierces([p, q]: [DVec3; 2], [a, b, c]: [DVec3; 3]) -> bool {
    let side = |a: DVec3, b: DVec3, c: DVec3, d: DVec3| (b - a).cross(c - a).dot(d - a);
    let turns = [side(p, q, a, b), side(p, q, b, c), side(p, q, c, a)];
    side(a, b, c, p) * side(a, b, c, q) < 0.0
        && (turns.iter().all(|&turn| turn > 0.0) || turns.iter().all(|&turn| turn < 0.0))
}

/// The fraction of the triangles that cut another, by a sweep along x.
fn intersecting(indices: &[u32], positions: &[Vec3]) -> f32 {
    let triangle = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|vertex| positions[vertex as usize].as_dvec3());
        (a.min(b).min(c), a.max(b).max(c), *corners, [a, b, c])
    };
    let mut triangles: Vec<_> = indices.as_chunks().0.iter().map(triangle).collect();
    triangles.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
    let mut cut = vec![false; triangles.len()];
    for (i, (low, high, corners, points)) in triangles.iter().enumerate() {
        let later =
            triangles.iter().enumerate().skip(i + 1).take_while(|(_, other)| other.0.x <= high.x);
        for (j, other) in
            later.filter(|(_, other)| other.0.cmple(*high).all() && other.1.cmpge(*low).all())
        {
            let crosses = |corners: &[u32; 3], points: &[DVec3; 3], others: &[u32; 3], triangle| {
                let sides = [[0, 1], [1, 2], [2, 0]].into_iter();
                let mut apart =
                    sides.filter(|side| side.iter().all(|&end| !others.contains(&corners[end])));
                apart.any(|side| pierces(side.map(|end| points[end]), triangle))
            };
            if crosses(corners, points, &other.2, other.3)
                || crosses(&other.2, &other.3, corners, *points)
            {
                (cut[i], cut[j]) = (true, true);
            }
        }
    }
    cut.iter().filter(|&&cut| cut).count() as f32 / cut.len() as f32
}

/// Drops a sheet nearly edge first, and a little askew, onto a floor. Returns the fraction of its
/// triangles that intersect at the end, and the count of overflows.
fn pile(
    pattern: &Pattern,
    options: &ClothOptions,
    self_collision: bool,
    tenths: u32,
) -> (f32, u32) {
    let askew = Quat::from_rotation_x(0.06) * Quat::from_rotation_z(0.25);
    let mut rig = Rig::with(
        options,
        pattern,
        Affine3A::from_rotation_translation(askew, Vec3::Y * 0.6),
        Fabric::COTTON.thickness(0.002),
    );
    rig.garment().set_colliders(&[floor()]).unwrap();
    rig.garment().set_self_collision(self_collision);
    let positions = rig.run(tenths);
    assert_below(mean(&positions).y, 0.25);
    (intersecting(pattern.indices(), &positions), rig.overflows())
}

#[test]
fn a_pile_does_not_pass_through_itself() {
    // Given longer, the coarse sheet can spring out flat, and then there is no pile to compare with.
    let (sizes, tenths): (&[_], _) =
        if Rig::is_software() { (&[[14, 28]], 7) } else { (&[[48, 96], [128, 256]], 30) };
    for &size in sizes {
        for pattern in mesh_and_sheet(size, Vec2::new(0.5, 1.0), &PatternOptions::default()) {
            let (cut, overflows) = pile(&pattern, &ClothOptions::default(), true, tenths);
            let without = pile(&pattern, &ClothOptions::default(), false, tenths).0;
            println!("{size:?}: {cut} cut with {overflows} overflows, against {without}");
            assert!(cut < 0.001 && without > 0.02 && overflows == 0);
        }
    }
}

#[test]
fn lists_that_overflow_say_so() {
    let pattern =
        Pattern::sheet([14, 28], Vec2::new(0.5, 1.0), &PatternOptions::default()).unwrap();
    for options in
        [ClothOptions::default().max_neighbors(2), ClothOptions::default().max_contacts(4)]
    {
        assert!(pile(&pattern, &options, true, 6).1 > 0, "{options:?}");
    }
}

#[test]
fn default_lists_shorten_to_fit_a_million_triangles_and_chosen_ones_do_not() {
    let (gpu, pattern) = (baseline_gpu(), square(708, &PatternOptions::default()));
    let substep = |options| {
        let mut cloth = Cloth::new(&gpu, &options)?;
        let garment = cloth.add(&pattern, Affine3A::IDENTITY)?;
        cloth.garment_mut(garment)?.set_self_collision(true);
        gpu.submit(|batch| cloth.step(batch, 0.001))
    };
    assert_eq!(substep(ClothOptions::default()).unwrap(), 1);
    assert_error(substep(ClothOptions::default().max_neighbors(96)), &["neighbours", "limit"]);
}

#[test]
fn memory_for_contact_grows_in_proportion_to_the_triangles() {
    let [small, large] = [48, 192].map(|side| {
        let mut rig = Rig::new(&swatch(side, 1.0), Affine3A::IDENTITY, Fabric::COTTON);
        rig.garment().set_self_collision(true);
        rig.step(0.001);
        rig.cloth.byte_len() as f32 / (side - 1).pow(2) as f32
    });
    assert_near(large, small, 0.1);
}

#[test]
fn particles_keep_a_pile_out_of_itself() {
    let options = ClothOptions::default().contact(Contact::Particles);
    for pattern in mesh_and_sheet([14, 28], Vec2::new(0.5, 1.0), &PatternOptions::default()) {
        assert_eq!(pile(&pattern, &options, true, 7), (0.0, 0));
    }
}

#[test]
fn two_layers_that_are_modelled_a_centimetre_apart_do_not_sink_into_one() {
    // As separate pieces, and as one piece that is folded back on itself. Edges are 3 cm long.
    let sheet = Mesh::of(&swatch(11, 0.3));
    let pieces = sheet.moved(flat(0.004)).joined(&sheet.moved(flat(0.014)));
    let mut folded =
        Mesh::of(&Pattern::sheet([11, 22], Vec2::ONE, &PatternOptions::default()).unwrap());
    let rows = pieces.positions[121..].chunks(11).rev().flatten();
    folded.positions = pieces.positions[..121].iter().chain(rows).copied().collect();
    for (contact, least, most) in
        [(Contact::Surfaces, 0.003, 0.006), (Contact::Particles, 0.01, 0.06)]
    {
        for mesh in [&pieces, &folded] {
            let (options, pattern) = (
                ClothOptions::default().contact(contact),
                mesh.pattern(&PatternOptions::default()),
            );
            let fabric = Fabric::COTTON.bending_stiffness(0.0).damping(20.0);
            let mut rig = Rig::with(&options, &pattern, Affine3A::IDENTITY, fabric);
            rig.garment().set_colliders(&[floor()]).unwrap();
            rig.garment().set_self_collision(true);
            let positions = rig.run(4);
            let gap = positions[121 + 60].y - positions[60].y;
            assert!((least..most).contains(&gap), "{contact:?}: {gap} m apart");
        }
    }
}
