//! Users' shaders and uploads on a scene's bundles.

use splats::bundles::{self, Band};
use splats::glam::Vec3;
use splats::gpu_core::{Kernel, Shader};
use splats::{GpuScene, Object, RenderOptions, Scene};
use test_support::{assert_error, baseline_gpu, gpu};

use crate::frames::{Renderer, camera, cloud};
use crate::reference::render;

#[test]
fn kernels_load_edit_and_store_every_bundle() {
    let (gpu, camera, mut scene) = (baseline_gpu(), camera([64, 48]), cloud(400, 4, -4.0..-2.0));
    let (old, mut new) =
        (GpuScene::new(&gpu, &scene).unwrap(), GpuScene::with_capacity(&gpu, 400, 4).unwrap());
    let edit = Shader::new(
        "edit",
        "fn main(thread: Thread) {
            var splat = old_splat(thread.index);
            splat.center.y += 0.2;
            splat.scale *= vec3f(2.0, 1.0, 0.0);
            splat.rotation = -3.0 * splat.rotation.yzwx;
            splat.color = splat.color.bgr;
            out_store_splat(thread.index, splat);
        }",
    );
    let edit = edit.include(&bundles::splat_reader("old")).include(&bundles::splat_store("out"));
    let target = new.arrays().target("splats");
    Kernel::new(&gpu, &edit).unwrap().run(400, &[("old", old.arrays()), ("out", &target)]).unwrap();
    for band in Band::up_to(4) {
        let edit = Shader::new(
            "edit a band",
            "fn main(thread: Thread) {
                var sh = old_sh(thread.index);
                sh[0] *= -2.0;
                out_store_sh(thread.index, sh);
            }",
        );
        let edit =
            Kernel::new(&gpu, &edit.include(&band.reader("old")).include(&band.store("out")));
        let target = new.arrays().target(band.name());
        edit.unwrap().run(400, &[("old", old.arrays()), ("out", &target)]).unwrap();
    }
    new.arrays_mut().set_count(400).unwrap();

    for index in 0..scene.len() {
        let splat = &mut scene.splats_mut()[index];
        splat.center.y += 0.2;
        splat.scale *= Vec3::new(2.0, 1.0, 0.0);
        let ([x, y, z, w], [r, g, b]) = (splat.rotation.to_array(), splat.color.to_array());
        (splat.rotation, splat.color) = (splats::glam::quat(y, z, w, x), Vec3::new(b, g, r));
        for first in [0, 3, 8, 15] {
            scene.sh_mut(index)[first] *= -2.0;
        }
    }
    let [_, mut tiles] = Renderer::both(&gpu, &RenderOptions::default());
    tiles.assert_draws(&gpu, &camera, &[Object::new(&new)], &render(&camera, &scene));
}

#[test]
fn uploads_append_and_replace() {
    let (gpu, camera) = (gpu(), camera([64, 48]));
    let (shiny, dull) = (cloud(300, 1, -4.0..-2.0), cloud(200, 0, -4.0..-2.0));
    let mut scene = GpuScene::with_capacity(&gpu, 500, 1).unwrap();
    gpu.submit(|batch| {
        scene.upload(batch, 0, &shiny)?;
        scene.upload(batch, 250, &dull)?;
        assert_error(scene.upload(batch, 301, &dull), &["301..501", "500"]);
        assert_error(scene.upload(batch, 0, &cloud(1, 2, -4.0..-2.0)), &["SH degree"]);
        Ok(())
    })
    .unwrap();
    assert_eq!(scene.count(), 450);

    let splats = [&shiny.splats()[..250], dull.splats()].concat();
    let sh = (0..250).flat_map(|index| shiny.sh(index)).copied().chain([Vec3::ZERO; 600]);
    let expected = render(&camera, &Scene::with_sh(splats, 1, sh.collect()).unwrap());
    let [_, mut tiles] = Renderer::both(&gpu, &RenderOptions::default());
    tiles.assert_draws(&gpu, &camera, &[Object::new(&scene)], &expected);
}
