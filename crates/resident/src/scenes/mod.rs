//! What the program shows, and how it is shaded and framed. The command line and the viewer both
//! draw these, and nothing here knows which.

pub(crate) mod cloth;
pub(crate) mod normals;
pub(crate) mod orbit;
pub(crate) mod shading;
pub(crate) mod splats;
pub(crate) mod studio;
