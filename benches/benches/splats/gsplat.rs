//! gsplat, which runs in Python on the same decoded splats.

use std::process::Command;

use anyhow::Result;
use resident_benches::{Record, peer};
use serde_json::json;
use splats::Scene;

use crate::case::Case;

pub(crate) fn measure(cases: &[Case], one: &Scene) -> Result<Vec<Record>> {
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    let probe = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('gsplat'))";
    if peer::run(Command::new("python3").args(["-c", probe])).is_err() {
        println!("skipped gsplat: `python3` cannot import it");
        return Ok(Vec::new());
    }
    let folder = tempfile::tempdir()?;
    let (script, splats) =
        (folder.path().join("gsplat_frame.py"), folder.path().join("splats.f32"));
    std::fs::write(&script, include_str!("../../peers/gsplat_frame.py"))?;
    std::fs::write(&splats, bytemuck::cast_slice(&rows(one)))?;

    let job_path = |case: &Case| folder.path().join(case.name).with_extension("json");
    for case in cases {
        let (focal, center) = (case.camera.focal(), case.camera.principal_point());
        let job = json!({
            "case": case.name,
            "splats": splats,
            "sh_degree": one.sh_degree(),
            "offsets": case.offsets.iter().map(|offset| offset.to_array()).collect::<Vec<_>>(),
            "view": case.camera.view().transpose().to_cols_array_2d(),
            "intrinsics": [[focal.x, 0.0, center.x], [0.0, focal.y, center.y], [0.0, 0.0, 1.0]],
            "size": case.camera.size(),
        });
        std::fs::write(job_path(case), job.to_string())?;
    }
    let mut records =
        peer::records(Command::new("python3").arg(script).args(cases.iter().map(job_path)))?;
    for (record, case) in records.iter_mut().zip(cases) {
        let picture = std::fs::read(job_path(case).with_extension("rgb"))?;
        record.note("psnr_db", case.check_rgb(&picture, 60.0)?);
    }
    Ok(records)
}

/// For each splat: centre, scale, rotation with w first, opacity, base colour, and coefficients.
fn rows(scene: &Scene) -> Vec<f32> {
    let mut rows = Vec::new();
    for (index, splat) in scene.splats().iter().enumerate() {
        let [x, y, z, w] = splat.rotation.to_array();
        rows.extend(splat.center.to_array());
        rows.extend(splat.scale.to_array());
        rows.extend([w, x, y, z, splat.opacity]);
        rows.extend(splat.color.to_array());
        rows.extend(bytemuck::cast_slice::<_, f32>(scene.sh(index)));
    }
    rows
}
