//! The plug-ins in a headless app, judged by its pictures and its log.

mod cloth;
mod rig;
mod splats;
