//! Patterns fine enough to have coarse levels: the motion that levels must not change, and the
//! stiffness that they make possible.

use cloth::glam::{Affine3A, UVec2, Vec2, Vec3};
use cloth::{ClothOptions, Fabric, Pattern, PatternOptions};

use crate::rig::*;

/// The length of an edge. The coarsest level of these patterns is three or four times as wide.
const EDGE: f32 = 0.01;

/// The cells of a grid that `keep` picks, with x to the right and rows running down from the origin.
/// Every triangle has vertices of its own, so the mesh is all seams.
fn cut_from_grid(cells: [u32; 2], keep: impl Fn(UVec2) -> bool) -> Mesh {
    let cells =
        (0..cells[1]).flat_map(|row| (0..cells[0]).map(move |column| UVec2::new(column, row)));
    let corners = [[0, 0], [0, 1], [1, 0], [1, 0], [0, 1], [1, 1]].map(UVec2::from);
    let points =
        cells.filter(|&cell| keep(cell)).flat_map(|cell| corners.map(|corner| cell + corner));
    let positions: Vec<_> =
        points.map(|point| (point.as_vec2() * Vec2::new(EDGE, -EDGE)).extend(0.0)).collect();
    Mesh { indices: (0..).take(positions.len()).collect(), positions }
}

/// The vertices whose column and row `is_wanted`.
fn vertices(mesh: &Mesh, is_wanted: impl Fn(UVec2) -> bool) -> Vec<u32> {
    let place = |point: Vec3| (point.truncate().abs() / EDGE).round().as_uvec2();
    (0..)
        .zip(&mesh.positions)
        .filter(|(_, point)| is_wanted(place(**point)))
        .map(|(at, _)| at)
        .collect()
}

fn select(positions: &[Vec3], vertices: &[u32]) -> Vec<Vec3> {
    vertices.iter().map(|&vertex| positions[vertex as usize]).collect()
}

#[test]
fn a_loose_piece_falls_freely_from_a_millimetre_under_another() {
    let (panel, scrap) = (cut_from_grid([20, 20], |_| true), cut_from_grid([1, 1], |_| true));
    let mesh = panel
        .clone()
        .joined(&panel.moved(shift(0.0, 0.0, -0.001)))
        .joined(&scrap.moved(shift(0.1, -0.1, -0.002)));
    let pins = vertices(&panel, |place| place.y % 20 == 0);
    let positions = Rig::new(&mesh.pattern(&pinned(pins)), flat(0.0), IDEAL).run(2);
    let (held, fallen) = positions.split_at(panel.positions.len());
    // It sags by the slack of its attachments, while the others fall 0.2 m.
    assert_below(max_abs(held.iter().map(|point| point.y)), 0.02);
    let expected = mesh.moved(flat(-G * 0.04 / 2.0)).positions;
    assert_below(furthest_apart(fallen, &expected[held.len()..]), 0.002);
}

#[test]
fn a_flap_in_a_hole_swings_as_it_does_alone() {
    // The flap hangs from the top of a frame, one cell from it on the other three sides.
    let is_flap = |cell: UVec2| (3..11).contains(&cell.x) && cell.y < 22;
    let is_frame = |cell: UVec2| !(2..12).contains(&cell.x) || !(2..23).contains(&cell.y);
    let is_free = |place: UVec2| (3..=11).contains(&place.x) && (3..=22).contains(&place.y);
    let [alone, framed] = [false, true].map(|has_frame| {
        let mesh = cut_from_grid([14, 25], |cell| is_flap(cell) || (has_frame && is_frame(cell)));
        let pattern =
            mesh.pattern(&pinned(vertices(&mesh, |place| !is_free(place))).attachments(0));
        let mut rig = Rig::new(&pattern, flat(0.0), Fabric::COTTON.drag(0.0));
        let tip = vertices(&mesh, |place| is_free(place) && place.y == 22);
        [(); 3].map(|()| mean(&select(&rig.run(1), &tip)))
    });
    assert_below(alone[1].y, -0.15);
    // The frame changes where the levels have their nodes. The tip travels about 0.3 m.
    assert_below(furthest_apart(&alone, &framed), 0.02);
}

#[test]
fn narrow_straps_droop_by_their_own_stiffness() {
    // Three straps, one cell wide and one apart, stick out from a panel. The middle one is held up.
    let mesh = cut_from_grid([25, 22], |cell| cell.y < 12 || [10, 12, 14].contains(&cell.x));
    let pins = vertices(&mesh, |place| place.y <= 12 || [12, 13].contains(&place.x));
    // From midway between the last two pinned rows. The elastica's chord is then 41.5° below level.
    let length = 10.5 * EDGE;
    let fabric = Fabric::COTTON.bending_stiffness(IDEAL.density * G * length.powi(3) / 8.0);
    let positions = Rig::new(&mesh.pattern(&pinned(pins)), flat(0.0), fabric.damping(25.0)).run(8);
    for column in [10, 14] {
        let tip = vertices(&mesh, |place| place.y == 22 && (column..column + 2).contains(&place.x));
        let chord = mean(&select(&positions, &tip)) - Vec3::Z * 11.5 * EDGE;
        assert_near((-chord.y).atan2(chord.z).to_degrees(), 41.5, 6.0 / 41.5);
    }
}

#[test]
fn a_seam_changes_nothing() {
    let whole = Mesh::of(&swatch(21, 0.2));
    let sewn = whole.unwelded();
    let pins =
        (0..).zip(&whole.indices).filter(|(_, vertex)| **vertex < 21).map(|(corner, _)| corner);
    let [one_piece, pieces] = [whole.pattern(&pinned(0..21)), sewn.pattern(&pinned(pins))]
        .map(|pattern| Rig::new(&pattern, flat(0.0), Fabric::COTTON).run(2));
    assert_below(mean(&one_piece).y, -0.05);
    assert_below(furthest_apart(&select(&one_piece, &whole.indices), &pieces), 0.005);
}

fn effective(pattern: &Pattern, fabric: Fabric, substep_rate: u32) -> Fabric {
    let options = ClothOptions::default().substep_rate(substep_rate);
    let rig = Rig::with(&options, pattern, Affine3A::IDENTITY, fabric);
    rig.cloth.effective_fabric(rig.id).unwrap()
}

#[test]
fn a_fabric_that_can_be_reached_is_reported_as_it_is() {
    for side in [8, 32, 128] {
        for pattern in mesh_and_sheet([side; 2], Vec2::ONE, &PatternOptions::default()) {
            assert_eq!(effective(&pattern, Fabric::JERSEY, 1200), Fabric::JERSEY, "{pattern:?}");
        }
    }
}

#[test]
fn the_limits_of_a_fabric_rise_with_the_square_of_the_substep_rate() {
    let (sheet, steel) = (swatch(64, 1.0), IDEAL.bending_stiffness(1e3));
    let [slow, fast] = [1200, 2400].map(|rate| effective(&sheet, steel, rate));
    assert_near(slow.stretch_compliance / fast.stretch_compliance, 4.0, 0.01);
    assert_near(fast.bending_stiffness / slow.bending_stiffness, 4.0, 0.01);
    assert_eq!(slow.stretch_compliance(0.0).shear_compliance(0.0).bending_stiffness(1e3), steel);
}

#[test]
fn a_fabric_that_cannot_be_reached_stretches_as_is_reported() {
    let strip =
        Pattern::sheet([3, 101], Vec2::new(0.02, 1.0), &pinned(0..3).attachments(0)).unwrap();
    let options = ClothOptions::default().substep_rate(300);
    let mut rig = Rig::with(&options, &strip, Affine3A::IDENTITY, IDEAL.damping(20.0));
    let compliance = rig.cloth.effective_fabric(rig.id).unwrap().stretch_compliance;
    let stretch = -0.5 - mean(&rig.run(10)[300..]).y;
    assert_near(stretch, IDEAL.density * G * compliance / 2.0, 0.1);
}
