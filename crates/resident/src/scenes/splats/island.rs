//! The scene that is shown when no file is given: a cherry tree on a floating island.
//!
//! Splats are not lit when drawn, so the lighting is baked into their colours.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use splats::{Scene, Splat};

const SUN: Vec3 = vec3(-0.35, 0.8, 0.49);
const TREE: Vec2 = vec2(-0.25, -0.15);
const POND: Vec2 = vec2(0.42, 0.36);
const POND_RADIUS: f32 = 0.36;
const WATER_LEVEL: f32 = -0.012;

/// About 120,000 splats of SH degree 3, the same every time.
pub(crate) fn island() -> Scene {
    let mut garden = Garden { splats: Vec::new(), state: 7 };
    garden.rock();
    garden.grass();
    let root = vec3(TREE.x, ground(TREE) - 0.03, TREE.y);
    garden.branch(root, vec3(-0.1, 1.0, -0.1).normalize(), 0.5, 0.07, 5);
    garden.petals();
    let mut scene = Scene::new(std::mem::take(&mut garden.splats));
    scene.append(&garden.pond());
    scene
}

/// The island's radius in the direction of `toward`.
fn shore(toward: Vec2) -> f32 {
    let angle = toward.to_angle();
    1.08 + 0.07 * (3.0 * angle).sin() + 0.04 * (5.0 * angle + 1.0).sin()
}

fn ground(at: Vec2) -> f32 {
    0.13 * (-3.5 * at.distance_squared(TREE)).exp() * at.distance(POND).min(1.0)
}

/// The colour of the light: warm where `sun` is 1, and cool where it is 0.
fn light(sun: f32) -> Vec3 {
    vec3(0.42, 0.43, 0.58).lerp(vec3(1.08, 1.03, 0.92), sun.clamp(0.0, 1.0))
}

/// How much sun comes through the crown to the ground.
fn dapple(at: Vec2) -> f32 {
    let leaves = (13.0 * at.x + 2.0 * (9.0 * at.y).sin()).sin() * (15.0 * at.y).sin();
    (3.0 * (at.distance(TREE - 0.3 * SUN.xz()) - 0.5) + 0.4 * leaves).clamp(0.1, 1.0)
}

struct Garden {
    splats: Vec<Splat>,
    state: u32,
}

impl Garden {
    /// A pseudo-random number from 0 to 1.
    fn random(&mut self) -> f32 {
        self.state = self.state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        let mixed = (self.state ^ (self.state >> 15)).wrapping_mul(277_803_737);
        (mixed >> 8) as f32 / (1 << 24) as f32
    }

    fn heading(&mut self) -> Vec2 {
        Vec2::from_angle(TAU * self.random())
    }

    fn direction(&mut self) -> Vec3 {
        let z = 2.0 * self.random() - 1.0;
        (self.heading() * (1.0 - z * z).sqrt()).extend(z)
    }

    /// A point on the island that is not in the pond.
    fn land(&mut self) -> Vec3 {
        loop {
            let heading = self.heading();
            let at = heading * shore(heading) * self.random().sqrt();
            if at.distance(POND) > POND_RADIUS {
                return vec3(at.x, ground(at), at.y);
            }
        }
    }

    /// A splat with the size `along` in the direction of `axis`, and `across` around it.
    fn add(&mut self, center: Vec3, axis: Vec3, [across, along]: [f32; 2], color: Vec3) {
        let rotation = Quat::from_rotation_arc(Vec3::Z, axis.normalize());
        let scale = vec3(across, across, along);
        self.splats.push(Splat { center, scale, rotation, color, opacity: 0.95 });
    }

    fn rock(&mut self) {
        let surface = |angle: f32, down: f32| {
            let heading = Vec2::from_angle(angle);
            let crags = (7.0 * angle + 3.0 * (6.0 * down).sin()).sin().abs()
                + 0.5 * (16.0 * angle + 9.0 * down).sin().abs();
            let at = heading
                * shore(heading)
                * (1.0 - down).powf(0.6)
                * (1.0 - 0.3 * down.sqrt() * crags);
            vec3(at.x, -0.95 * down, at.y)
        };
        for _ in 0..30_000 {
            let (angle, down) = (TAU * self.random(), 0.998 - 0.99 * self.random().powf(0.7));
            let point = surface(angle, down);
            let around = surface(angle + 1e-3, down) - point;
            let normal =
                around.cross(surface(angle, down + 1e-3) - point).normalize_or(Vec3::NEG_Y);
            let stratum = 0.5 + 0.5 * (45.0 * down + 2.0 * (3.0 * angle).sin()).sin();
            let color = vec3(0.5, 0.37, 0.29).lerp(vec3(0.68, 0.55, 0.43), stratum);
            let sun = 0.55 + 0.8 * normal.dot(SUN) + 0.2 * self.random();
            self.add(point, normal, [0.011, 0.003], color * light(sun) * (1.0 - 0.4 * down));
        }
    }

    fn grass(&mut self) {
        for _ in 0..9000 {
            let point = self.land();
            self.add(
                point,
                Vec3::Y,
                [0.016, 0.003],
                vec3(0.2, 0.33, 0.13) * light(dapple(point.xz())),
            );
        }
        for _ in 0..24_000 {
            let (root, lean) = (self.land(), Vec3::Y + 0.45 * self.direction());
            let height = 0.01 + 0.012 * self.random();
            let green = vec3(0.22, 0.43, 0.2).lerp(vec3(0.58, 0.72, 0.33), self.random());
            self.add(
                root + lean * height,
                lean,
                [0.0028, height],
                green * light(dapple(root.xz())),
            );
        }
        for _ in 0..130 {
            let angle = self.heading();
            let at = POND + angle * POND_RADIUS * (0.98 + 0.06 * self.random());
            let (radius, grey) = (0.012 + 0.022 * self.random(), 0.55 + 0.25 * self.random());
            for _ in 0..40 {
                let normal = self.direction();
                let point = vec3(at.x, 0.01, at.y) + radius * normal * vec3(1.2, 0.8, 1.2);
                self.add(
                    point,
                    normal,
                    [0.35 * radius, 0.002],
                    grey * light(0.3 + normal.dot(SUN)),
                );
            }
        }
    }

    /// Adds a branch, and `forks` more generations of branches from its tip.
    fn branch(&mut self, mut at: Vec3, mut heading: Vec3, length: f32, radius: f32, forks: u32) {
        const STEPS: u8 = 24;
        let bend = 0.03 * self.direction();
        for step in 0..STEPS {
            heading = (heading + bend + 0.012 * Vec3::Y).normalize();
            at += heading * length / f32::from(STEPS);
            let radius = radius * (1.0 - 0.35 * f32::from(step) / f32::from(STEPS));
            for _ in 0..1 + forks * forks * forks / 2 {
                let normal = self.direction().reject_from(heading).normalize_or(Vec3::X);
                let color = vec3(0.42, 0.29, 0.24) * (0.7 + 0.5 * self.random());
                let size = [0.002 + 0.07 * radius, 0.016];
                self.add(at + normal * radius, heading, size, color * light(0.4 + normal.dot(SUN)));
            }
        }
        if forks < 2 {
            self.blossom(at);
        }
        let Some(forks) = forks.checked_sub(1) else { return };
        let (count, first) = (if forks >= 2 { 3u8 } else { 2 }, TAU * self.random());
        for index in 0..count {
            let turn =
                Quat::from_axis_angle(heading, first + TAU * f32::from(index) / f32::from(count));
            let spread = (0.8 + 0.4 * self.random()) * (turn * heading.any_orthonormal_vector());
            let next = ((heading + spread) * vec3(1.0, 0.55, 1.0) + 0.08 * Vec3::Y).normalize();
            let length = length * (0.68 + 0.14 * self.random());
            self.branch(at, next, length, 0.56 * radius, forks);
        }
    }

    fn blossom(&mut self, center: Vec3) {
        let tint = self.random();
        for _ in 0..220 {
            let (outward, facing) = (self.direction(), self.direction());
            let point = center + outward * vec3(0.13, 0.075, 0.13) * self.random().cbrt();
            let sun = 0.4 + 0.45 * outward.dot(SUN) + 0.7 * (point.y - 1.05) + 0.2 * self.random();
            let lit = vec3(1.0, 0.74, 0.82).lerp(vec3(1.0, 0.93, 0.94), tint);
            let color = vec3(0.62, 0.27, 0.47).lerp(lit, sun.clamp(0.0, 1.0));
            self.add(point, facing + outward * 0.9, [0.0075, 0.002], color);
        }
    }

    /// Adds loose petals: one in five in the air, and the rest on the ground or the water.
    fn petals(&mut self) {
        for index in 0..900 {
            let at = TREE + 0.3 * Vec2::X + self.heading() * 0.85 * self.random().sqrt();
            let lying = if at.distance(POND) < POND_RADIUS { 0.0 } else { ground(at) + 0.04 };
            let height = if index % 5 == 0 { 0.9 * self.random() } else { 0.0 };
            let facing = self.direction() + 1.1 * Vec3::Y;
            let color = vec3(1.0, 0.76, 0.84) * light(0.4 + dapple(at));
            self.add(vec3(at.x, lying + height, at.y), facing, [0.006, 0.001], color);
        }
    }

    /// Water, which mirrors the sky from a low angle and turns gold when seen towards -z.
    fn pond(mut self) -> Scene {
        let mut sh = Vec::new();
        for _ in 0..5000 {
            let offset = self.heading() * POND_RADIUS * self.random().sqrt();
            let ripple = 0.5 + 0.5 * (70.0 * offset.distance(vec2(0.08, 0.05))).sin();
            let color =
                vec3(0.1, 0.33, 0.5).lerp(vec3(0.2, 0.52, 0.62), offset.length() / POND_RADIUS);
            let point = vec3(POND.x + offset.x, WATER_LEVEL, POND.y + offset.y);
            self.add(point, Vec3::Y, [0.009, 0.001], color + 0.05 * ripple);

            let (sky, glint) = (vec3(0.15, 0.2, 0.25), vec3(-0.22, -0.15, -0.03) * ripple);
            let mut coefficients = [Vec3::ZERO; 15];
            [coefficients[5], coefficients[7]] = [0.58 * sky - glint, sky];
            [coefficients[1], coefficients[11]] = [glint, glint];
            sh.extend(coefficients);
        }
        Scene::with_sh(self.splats, 3, sh).expect("each splat has 15 coefficients")
    }
}
