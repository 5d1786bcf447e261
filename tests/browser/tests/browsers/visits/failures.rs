//! Whatever stops the demo says so, and offers to reload.

use super::visitor::{MESH, Screen, Visitor};

const REFUSE: &str = "GPUAdapter.prototype.requestDevice = () => Promise.reject(new Error());";
const LOSE: &str = "(create => GPUDevice.prototype.createCommandEncoder = function () {
    this.destroy();
    return create.call(this);
})(GPUDevice.prototype.createCommandEncoder)";
/// wgpu unwraps this call's result.
const PANIC: &str = "GPUTexture.prototype.createView = () => { throw new Error(); }";

fn assert_stopped(visitor: &mut Visitor, words: &str) {
    assert_eq!(visitor.visible_text("#reload"), "Reload");
    let status = visitor.visible_text("#status");
    assert!(status.contains(words), "{status}");
    visitor.screenshot("stopped");
}

#[test]
#[ignore = "run by scripts/test-browser"]
fn a_refused_device_a_lost_one_and_a_panic_each_offer_a_reload() {
    let mut visitor = Visitor::new();
    visitor.page.expects_errors = true;
    let stage = std::fs::read_to_string(visitor.site.path().join("stage.js")).unwrap();
    visitor.write("stage.js", format!("{REFUSE}{stage}"));
    visitor.use_screen(Screen::Phone);
    visitor.go_to(MESH);
    assert_stopped(&mut visitor, "could not start: the browser refused it a GPU device");

    visitor.write("stage.js", stage);
    for (screen, (fault, words)) in
        Screen::BOTH.into_iter().zip([(LOSE, "lost"), (PANIC, "has stopped: panicked")])
    {
        visitor.use_screen(screen);
        visitor.reload();
        visitor.wait_in_stage(fault);
        // A new size draws a frame.
        visitor.page.evaluate("canvas.style.width = '99%'");
        assert_stopped(&mut visitor, words);
    }
}
