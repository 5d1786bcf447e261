//! What `MeshRenderer` puts in a picture.

use std::f32::consts::PI;

use glam::camera::rh::proj::directx::{orthographic, perspective};
use glam::{Mat4, Vec3, vec3};
use gpu_core::wgpu::TextureFormat;
use gpu_core::{Buffer, Canvas, RenderTarget, Result};
use mesh_normals::{Attribute, Mesh, MeshRenderer};
use test_support::{FutureExt, assert_error, baseline_gpu};

const SIDE: u32 = 8;
const BLACK: [u8; 4] = [0, 0, 0, 255];

/// The unit square from the origin to (1, 1), counter-clockwise from +z, as interleaved vertices.
struct Square {
    vertices: Buffer<f32>,
    indices: Buffer<u32>,
}

impl Square {
    fn new(normal: Vec3) -> Self {
        let corners = [Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y];
        let vertices = corners.map(|corner| [Vec3::NAN, corner, normal]);
        let gpu = baseline_gpu();
        Self {
            vertices: crate::upload(&gpu, vertices.as_flattened()),
            indices: Buffer::from_slice(&gpu, "indices", &[0, 1, 2, 0, 2, 3]).unwrap(),
        }
    }

    /// Red on the front and blue on the back.
    fn mesh(&self, vertex_count: u32) -> Mesh<'_> {
        let [positions, normals] = [12, 24].map(|at| Attribute::new(&self.vertices, at, 36));
        Mesh::new(vertex_count, positions, normals, &self.indices).colors(Vec3::X, Vec3::Z)
    }
}

/// A picture of x and y from -1 to 1, seen from +z.
fn picture(target: RenderTarget, meshes: &[Mesh<'_>]) -> Result<Vec<[u8; 4]>> {
    let near = if target.reverse_z { 2.0 } else { -2.0 };
    picture_by([Mat4::IDENTITY, orthographic(-1.0, 1.0, -1.0, 1.0, near, -near)], target, meshes)
}

fn picture_by(
    [view, projection]: [Mat4; 2],
    target: RenderTarget,
    meshes: &[Mesh<'_>],
) -> Result<Vec<[u8; 4]>> {
    let gpu = baseline_gpu();
    let (canvas, renderer) =
        (Canvas::new(&gpu, target, [SIDE; 2])?, MeshRenderer::new(&gpu, target)?);
    gpu.submit(|batch| {
        let prepare = |mesh| renderer.prepare(batch, mesh, view, projection);
        let prepared = meshes.iter().map(prepare).collect::<Result<Vec<_>>>()?;
        canvas.render_pass(batch, |pass| prepared.iter().for_each(|mesh| mesh.draw(pass)))
    })?;
    Ok(canvas.read().block_on()?.as_chunks().0.to_vec())
}

/// A pixel in each quadrant: top left, top right, bottom left, bottom right.
fn quadrants(target: RenderTarget, meshes: &[Mesh<'_>]) -> [[u8; 4]; 4] {
    let pixels = picture(target, meshes).unwrap();
    [(2, 2), (6, 2), (2, 6), (6, 6)].map(|(x, y)| pixels[(y * SIDE + x) as usize])
}

/// How red the square is with this normal.
fn brightness(normal: Vec3, transform: Mat4) -> u8 {
    quadrants(Canvas::RGBA8, &[Square::new(normal).mesh(4).transform(transform)])[1][0]
}

#[test]
fn each_side_has_its_colour_and_the_same_light_even_in_a_mirror() {
    let square = Square::new(Vec3::Z);
    let turned = square.mesh(4).transform(Mat4::from_rotation_y(PI));
    let mirrored = square.mesh(4).transform(Mat4::from_scale(vec3(1.0, -1.0, 1.0)));
    let found = quadrants(Canvas::RGBA8, &[square.mesh(4), turned, mirrored]);
    let lit = found[1][0];
    assert!((150..250).contains(&lit), "{found:?}");
    assert_eq!(found, [[0, 0, lit, 255], [lit, 0, 0, 255], BLACK, [lit, 0, 0, 255]]);
}

#[test]
fn the_light_follows_the_normals_through_a_stretch() {
    let [up, ahead, down, none] = [vec3(0.0, 1.0, 1.0), Vec3::Z, vec3(0.0, -1.0, 1.0), Vec3::ZERO]
        .map(|normal| brightness(normal, Mat4::IDENTITY));
    assert!(up > ahead && ahead > down + 50 && none == ahead, "{up} {ahead} {down} {none}");
    // Stretching a slope along y flattens it.
    let stretched = brightness(vec3(0.0, -3.0, 1.0), Mat4::from_scale(vec3(1.0, 3.0, 1.0)));
    assert!(stretched.abs_diff(down) <= 1, "{stretched} {down}");
}

#[test]
fn the_nearer_mesh_wins_in_either_order_and_depth_direction() {
    let square = Square::new(Vec3::Z);
    let nearer = square.mesh(4).transform(Mat4::from_translation(Vec3::Z)).colors(Vec3::Y, Vec3::Y);
    for target in [Canvas::RGBA8, Canvas::RGBA8.reverse_z(true)] {
        for meshes in [[square.mesh(4), nearer.clone()], [nearer.clone(), square.mesh(4)]] {
            assert!(matches!(quadrants(target, &meshes)[1], [0, 150..=255, 0, 255]));
        }
    }
}

#[test]
fn a_cameras_convention_for_its_axes_changes_nothing() {
    let square = Square::new(vec3(-0.3, 0.4, 1.0));
    let (mesh, view) = ([square.mesh(4)], Mat4::from_translation(Vec3::Z * -2.0));
    let cameras = [
        (perspective(1.0, 1.0, 0.1, 9.0), false),
        (orthographic(-1.0, 1.0, -1.0, 1.0, 0.1, 9.0), false),
        (orthographic(-1.0, 1.0, -1.0, 1.0, 9.0, 0.1), true),
    ];
    for (projection, reverse_z) in cameras {
        // Right-handed, left-handed, and computer vision's with y down.
        for signs in [Vec3::ONE, vec3(1.0, 1.0, -1.0), vec3(1.0, -1.0, -1.0)] {
            let (flip, target) = (Mat4::from_scale(signs), Canvas::RGBA8.reverse_z(reverse_z));
            let pixels = picture_by([flip * view, projection * flip], target, &mesh).unwrap();
            let expected = [brightness(vec3(-0.3, 0.4, 1.0), Mat4::IDENTITY), 0, 0, 255];
            assert_eq!(pixels[2 * SIDE as usize + 5], expected, "{signs} {projection}");
        }
    }
}

#[test]
fn an_srgb_target_gets_the_same_bytes() {
    let square = Square::new(Vec3::Z);
    let mesh = [square.mesh(4).colors(vec3(0.8, 0.1, 0.002), Vec3::ZERO)];
    let [plain, srgb] = [TextureFormat::Rgba8Unorm, TextureFormat::Rgba8UnormSrgb]
        .map(|format| quadrants(RenderTarget::new(format), &mesh)[1]);
    assert!(plain.iter().zip(srgb).all(|(a, b)| a.abs_diff(b) <= 1), "{plain:?} {srgb:?}");
}

#[test]
fn an_index_range_picks_triangles() {
    let square = Square::new(Vec3::Z);
    let covered = |range| {
        let pixels = picture(Canvas::RGBA8, &[square.mesh(4).index_range(range)]).unwrap();
        // The square's top left and bottom right pixels.
        [4, 3 * SIDE as usize + 7].map(|at| pixels[at] != BLACK)
    };
    assert_eq!([0..3, 3..6, 6..6].map(covered), [[false, true], [true, false], [false; 2]]);
}

#[test]
fn a_mesh_that_cannot_be_drawn_is_an_error() {
    let square = Square::new(Vec3::Z);
    let draw = |mesh| picture(Canvas::RGBA8, &[mesh]);
    assert_error(draw(square.mesh(5)), &["positions", "5 vertices"]);
    assert_error(draw(square.mesh(4).index_range(3..9)), &["3..9", "`indices`"]);
    assert_error(draw(square.mesh(4).transform(Mat4::NAN)), &["finite"]);
}
