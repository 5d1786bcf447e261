//! The camera that splats are projected with.

use std::f32::consts::PI;

use glam::{Affine3A, Mat3, Mat4, Vec2, Vec3, Vec4};
use gpu_core::{Error, RenderTarget, Result};

/// A pinhole or orthographic camera, and the size of its picture. Its own axes are x right, y down
/// and z forward.
///
/// ```
/// use splats::{Camera, glam::Vec3};
///
/// let camera = Camera::look_at([1280, 720], 0.8, Vec3::new(0.0, 1.0, 4.0), Vec3::ZERO, Vec3::Y);
/// // What meshes in the same picture are drawn with:
/// let clip_from_world = camera.projection() * camera.view();
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Camera {
    size: [u32; 2],
    focal: Vec2,
    principal_point: Vec2,
    pose: Affine3A,
    near: f32,
    far: f32,
    reverse_z: bool,
    orthographic: bool,
    /// An out-of-range field of view given to `look_at`, kept so that `check` can report it.
    bad_fov: Option<f32>,
}

impl Camera {
    /// A camera as trainers describe it: `focal` is fx and fy in pixels, and the columns of
    /// `rotation` are the camera's axes in the world.
    ///
    /// The principal point is the picture's centre. It sees from 0.01 to infinity, with depth
    /// rising from 0 to 1.
    pub fn new(size: [u32; 2], focal: Vec2, position: Vec3, rotation: Mat3) -> Self {
        Self {
            size,
            focal,
            principal_point: pixels(size) / 2.0,
            pose: Affine3A::from_mat3_translation(rotation, position),
            near: 0.01,
            far: f32::INFINITY,
            reverse_z: false,
            orthographic: false,
            bad_fov: None,
        }
    }

    /// A camera at `eye` in a right-handed world, with a vertical field of view in radians.
    /// Renderers refuse one that is not between 0 and π.
    pub fn look_at(size: [u32; 2], fov_y: f32, eye: Vec3, target: Vec3, up: Vec3) -> Self {
        let forward = (target - eye).normalize();
        let right = forward.cross(up).try_normalize();
        let right = right.unwrap_or_else(|| forward.any_orthonormal_vector());
        let focal = Vec2::splat(pixels(size).y / 2.0 / (fov_y / 2.0).tan());
        let rotation = Mat3::from_cols(right, forward.cross(right), forward);
        let bad_fov = (!(0.0 < fov_y && fov_y < PI)).then_some(fov_y);
        Self { bad_fov, ..Self::new(size, focal, eye, rotation) }
    }

    /// A camera whose rays are parallel, for plans and elevations. Its picture is `height` units of
    /// the world high.
    ///
    /// It sees what lies in front of `eye`, out to 1,000 times `height` or the distance to
    /// `target`, whichever is more. Its far plane must stay finite.
    pub fn orthographic(size: [u32; 2], height: f32, eye: Vec3, target: Vec3, up: Vec3) -> Self {
        let reach = height.max(eye.distance(target));
        Self {
            focal: Vec2::splat(pixels(size).y / height),
            near: 1e-4 * reach,
            far: 1e3 * reach,
            orthographic: true,
            ..Self::look_at(size, 1.0, eye, target, up)
        }
    }

    /// The camera that agrees, in pixels and in depth, with an engine's matrices for wgpu's clip
    /// space. They may be of either handedness and depth direction, off-centre, or infinite.
    ///
    /// For an orthographic projection, use
    /// [`from_orthographic_matrices`](Self::from_orthographic_matrices).
    ///
    /// # Errors
    ///
    /// If `projection` is not a perspective one, or is skewed or obliquely clipped; if `view`
    /// cannot be inverted; or if `size` is empty.
    pub fn from_matrices(size: [u32; 2], view: Mat4, projection: Mat4) -> Result<Self> {
        let Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: w } =
            projection / projection.z_axis.w.abs();
        let zeros = [x.y, x.z, x.w, y.x, y.z, y.w, w.x, w.y, w.w];
        if !zeros.iter().all(|value| value.abs() < 1e-6) || w.z == 0.0 {
            let problem = "it must be a perspective one, without skew or an oblique near plane";
            return Err(Error::invalid("the projection matrix", problem));
        }
        let half = pixels(size) / 2.0;
        let flip = Affine3A::from_scale(Vec3::new(x.x.signum(), -y.y.signum(), z.w));
        // Depth is `offset + w.z / z`; these are the distances at which it is 0 and 1.
        let offset = z.z * z.w;
        let (zero, one) = ((w.z / offset).abs(), (w.z / (1.0 - offset)).abs());
        let camera = Self {
            size,
            focal: Vec2::new(x.x, y.y).abs() * half,
            principal_point: half + half * Vec2::new(z.x, -z.y) * z.w,
            pose: Affine3A::from_mat4(view).inverse() * flip,
            near: zero.min(one),
            far: zero.max(one),
            reverse_z: w.z > 0.0,
            orthographic: false,
            bad_fov: None,
        };
        camera.check()?;
        Ok(camera)
    }

    /// As [`from_matrices`](Self::from_matrices), for an orthographic `projection` of a right-handed
    /// view, which looks along −z. Its near plane may be at the eye, or behind it.
    ///
    /// # Errors
    ///
    /// If `projection` is not orthographic, or is skewed or obliquely clipped; if `view` cannot be
    /// inverted; or if `size` is empty.
    pub fn from_orthographic_matrices(
        size: [u32; 2],
        view: Mat4,
        projection: Mat4,
    ) -> Result<Self> {
        let Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: w } = projection / projection.w_axis.w;
        let zeros = [x.y, x.z, x.w, y.x, y.z, y.w, z.x, z.y, z.w];
        if !zeros.iter().all(|value| value.abs() < 1e-6) || z.z == 0.0 {
            let problem = "it must be an orthographic one, without skew or an oblique near plane";
            return Err(Error::invalid("the projection matrix", problem));
        }
        // Depth is `w.z - z.z * distance`; these are the distances at which it is 0 and 1.
        let (zero, one) = (w.z / z.z, (w.z - 1.0) / z.z);
        // Projection needs z > 0, so move the eye back until the near plane is in front of it.
        let back = (1e-4 * (one - zero).abs() - zero.min(one)).max(0.0);
        let flip = Affine3A::from_scale(Vec3::new(x.x.signum(), -y.y.signum(), -1.0));
        let half = pixels(size) / 2.0;
        let camera = Self {
            size,
            focal: Vec2::new(x.x, y.y).abs() * half,
            principal_point: half + half * Vec2::new(w.x, -w.y),
            pose: Affine3A::from_mat4(view).inverse()
                * Affine3A::from_translation(Vec3::Z * back)
                * flip,
            near: zero.min(one) + back,
            far: zero.max(one) + back,
            reverse_z: z.z > 0.0,
            orthographic: true,
            bad_fov: None,
        };
        camera.check()?;
        Ok(camera)
    }

    /// The same view in a picture of another size. The vertical field of view stays.
    pub fn with_size(self, size: [u32; 2]) -> Self {
        let (old, new) = (pixels(self.size), pixels(size));
        let zoom = new.y / old.y;
        let principal_point = new / 2.0 + (self.principal_point - old / 2.0) * zoom;
        Self { size, focal: self.focal * zoom, principal_point, ..self }
    }

    /// Moves the camera. The columns of `rotation` are its axes in the world.
    pub fn with_pose(self, position: Vec3, rotation: Mat3) -> Self {
        Self { pose: Affine3A::from_mat3_translation(rotation, position), ..self }
    }

    /// Sets the pixel that the optical axis passes through, from the top left corner.
    pub fn with_principal_point(self, principal_point: Vec2) -> Self {
        Self { principal_point, ..self }
    }

    /// Sets the range of z in which splats are seen. `far` may be infinite.
    pub fn with_clip(self, near: f32, far: f32) -> Self {
        Self { near, far, ..self }
    }

    /// Says whether greater depth values are nearer.
    pub fn with_reverse_z(self, reverse_z: bool) -> Self {
        Self { reverse_z, ..self }
    }

    /// The picture's width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Whether its rays are parallel.
    pub fn is_orthographic(&self) -> bool {
        self.orthographic
    }

    /// fx and fy, in pixels. For an orthographic camera, the pixels in a unit of the world.
    pub fn focal(&self) -> Vec2 {
        self.focal
    }

    /// The vertical field of view, in radians. An orthographic camera's is 0.
    pub fn fov_y(&self) -> f32 {
        if self.orthographic {
            return 0.0;
        }
        2.0 * (pixels(self.size).y / 2.0 / self.focal.y).atan()
    }

    /// The pixel that the optical axis passes through.
    pub fn principal_point(&self) -> Vec2 {
        self.principal_point
    }

    /// The eye, in the world.
    pub fn position(&self) -> Vec3 {
        self.pose.translation.into()
    }

    /// The camera's axes in the world, as columns: right, down and forward.
    pub fn rotation(&self) -> Mat3 {
        self.pose.matrix3.into()
    }

    /// The near plane. Splats whose centre has this z or less are not drawn.
    pub fn near(&self) -> f32 {
        self.near
    }

    /// The far plane. Splats whose centre has this z or more are not drawn.
    pub fn far(&self) -> f32 {
        self.far
    }

    /// Whether greater depth values are nearer.
    pub fn reverse_z(&self) -> bool {
        self.reverse_z
    }

    /// The matrix from the world to the camera's own axes.
    pub fn view(&self) -> Mat4 {
        self.pose.inverse().into()
    }

    /// The matrix from the camera's own axes to wgpu's clip space.
    pub fn projection(&self) -> Mat4 {
        let half = pixels(self.size) / 2.0;
        let (scale, shift) = (self.focal / half, self.principal_point / half - 1.0);
        let depth = self.depth_terms();
        let (fixed, varying) = (Vec4::new(shift.x, -shift.y, depth.x, 1.0), Vec4::Z * depth.y);
        let (z, w) = if self.orthographic { (varying, fixed) } else { (fixed, varying) };
        Mat4::from_cols(Vec4::X * scale.x, Vec4::NEG_Y * scale.y, z, w)
    }

    /// The terms `(a, b)` for which a depth buffer holds `a + b / z`, or for an orthographic camera
    /// `a + b * z`.
    pub(crate) fn depth_terms(&self) -> Vec2 {
        if self.orthographic {
            let terms = if self.reverse_z { [self.far, -1.0] } else { [-self.near, 1.0] };
            return Vec2::from(terms) / (self.far - self.near);
        }
        let ratio = self.near / self.far;
        let terms = if self.reverse_z { [-ratio, self.near] } else { [1.0, -self.near] };
        Vec2::from(terms) / (1.0 - ratio)
    }

    /// Fails if `target` has depth, and disagrees with the camera about reverse z.
    pub(crate) fn check_direction(&self, target: RenderTarget) -> Result<()> {
        let (own, other) = (self.reverse_z, target.reverse_z);
        if target.depth.is_none() || own == other {
            return Ok(());
        }
        let problem = format_args!("its `reverse_z` is {own}, but the target's is {other}");
        Err(Error::invalid("the camera", problem))
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self { size: [width, height], focal, near, far, .. } = *self;
        let problem = if width == 0 || height == 0 {
            format!("its picture of {width}×{height} pixels is empty")
        } else if let Some(fov) = self.bad_fov {
            format!("its field of view {fov} must lie between 0 and π radians")
        } else if !(focal.is_finite() && focal.min_element() > 0.0) && self.orthographic {
            format!("its height {} must be positive and finite", height as f32 / focal.y)
        } else if !(focal.is_finite() && focal.min_element() > 0.0) {
            format!("its focal lengths {focal} must be positive")
        } else if !(self.view().is_finite() && self.principal_point.is_finite()) {
            "its pose must be finite and invertible, and its principal point finite".to_owned()
        } else if !(0.0 < near && near < far) {
            format!("its near plane {near} must lie between 0 and its far plane {far}")
        } else if self.orthographic && far.is_infinite() {
            "it is orthographic, so its far plane must be finite".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::invalid("the camera", problem))
    }
}

pub(crate) fn pixels(size: [u32; 2]) -> Vec2 {
    glam::UVec2::from(size).as_vec2()
}
