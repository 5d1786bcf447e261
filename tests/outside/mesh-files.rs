//! Converts a square from OBJ to GLB, and reads that back.

use mesh_files::{Format, Model};

fn main() -> mesh_files::Result<()> {
    let obj = b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";
    let mut glb = Vec::new();
    Model::from_bytes("square.obj", obj)?.mesh.write(Format::Glb, &mut glb)?;
    assert_eq!(Model::from_bytes("square.glb", &glb)?.mesh.triangles().len(), 2);
    Ok(())
}
