use gpu_core::glam::{IVec2, Mat4, Vec2, Vec3, Vec4};
use gpu_core::{Buffer, Contents, Kernel, Shader, wgpu, wgsl_struct};
use proptest::prelude::*;
use test_support::{FutureExt, assert_error, baseline_gpu, gpu};

use crate::{append_digit, contents, words};

wgsl_struct! {
    #[derive(Debug, PartialEq)]
    struct Particle { position: Vec3, mass: f32, cell: IVec2, spin: [f32; 2] }

    struct Scene { transform: Mat4, pair: [Particle; 2] }

    struct Misplaced { mass: f32, position: Vec3 }

    struct Short { position: Vec3 }
}

#[test]
fn structs_and_parameters_keep_their_fields() {
    let gpu = baseline_gpu();
    let wgsl = "fn main(thread: Thread) {
        var p = params.scene.pair[thread.index];
        p.position = (params.scene.transform * vec4f(p.position, 1.0)).xyz + params.shift;
        p.mass += params.extra;
        p.cell.y += params.step;
        particles[thread.index] = p;
    }";
    let shader = Shader::new("move", wgsl)
        .workgroup_size([2])
        .param::<f32>("extra")
        .param::<Scene>("scene")
        .param::<i32>("step")
        .param::<Vec3>("shift")
        .write::<Particle>("particles");
    let particle = |x, mass, y| Particle {
        position: Vec3::new(x, 2.0, 3.0),
        mass,
        cell: IVec2::new(-4, y),
        spin: [6.0, 7.0],
    };
    let transform = Mat4::from_translation(Vec3::X * 10.0);
    let scene = Scene { transform, pair: [particle(1.0, 0.5, 1), particle(2.0, 1.5, 2)] };
    let particles = Buffer::<Particle>::new(&gpu, "particles", 2).unwrap();
    let kernel = Kernel::new(&gpu, &shader).unwrap();
    let shift = [100.0_f32, 0.0, 0.0];
    kernel
        .run(
            2,
            &[
                ("particles", &particles),
                ("shift", &shift),
                ("scene", &scene),
                ("step", &-3),
                ("extra", &1.0_f32),
            ],
        )
        .unwrap();
    assert_eq!(contents(&particles), [particle(111.0, 1.5, -2), particle(112.0, 2.5, -1)]);
}

#[test]
fn layouts_that_wgsl_would_misread_are_refused() {
    let gpu = gpu();
    assert_error(Buffer::<Vec3>::new(&gpu, "b", 1), &["vec3<f32>", "stride", "12", "16"]);
    assert_error(Buffer::<Misplaced>::new(&gpu, "b", 1), &["Misplaced", "`position`", "4", "16"]);
    assert_error(Buffer::<Short>::new(&gpu, "b", 1), &["Short", "size", "12", "16"]);
    let shader = Shader::new("k", "fn main(thread: Thread) {}").param::<[Vec3; 5]>("points");
    assert_error(Kernel::new(&gpu, &shader), &["stride"]);
}

#[test]
fn a_cast_shares_memory_and_drops_the_odd_bytes() {
    let floats = Buffer::from_slice(&gpu(), "floats", &[1.0_f32, 2.0, 3.0, 4.0, 5.0]).unwrap();
    assert_eq!((floats.label(), floats.byte_len()), ("floats", 20));
    assert_eq!(contents(&floats.cast::<Vec4>().unwrap()), [Vec4::new(1.0, 2.0, 3.0, 4.0)]);
    assert_eq!(floats.cast::<Vec2>().unwrap().raw(), floats.raw());
}

#[test]
fn atomics_count() {
    let gpu = gpu();
    let wgsl =
        "fn main(thread: Thread) { if thread.index < thread.count { atomicSub(&sum[0], 2); } }";
    let kernel = Kernel::new(&gpu, &Shader::new("sum", wgsl).atomic::<i32>("sum")).unwrap();
    let sum = Buffer::<i32>::new(&gpu, "sum", 1).unwrap();
    kernel.run(1000, &[("sum", &sum)]).unwrap();
    assert_eq!(contents(&sum), [-2000]);
    assert_error(
        Kernel::new(&gpu, &Shader::new("sum", wgsl).atomic::<f32>("sum")),
        &["u32 or i32"],
    );
}

#[test]
fn zero_length_works_everywhere() {
    let gpu = gpu();
    let (empty, other) = (words(&gpu, &[]), words(&gpu, &[]));
    gpu.submit(|batch| {
        empty.upload(batch, 0, &[])?;
        empty.clear(batch, ..)?;
        empty.copy_from(batch, 0, &other, ..)
    })
    .unwrap();
    append_digit(&gpu).run(0, &[("values", &empty), ("digit", &1_u32)]).unwrap();
    assert_eq!(contents(&empty), []);
}

#[test]
fn ranges_out_of_bounds_are_errors() {
    let gpu = gpu();
    let (a, b) = (words(&gpu, &[1, 2, 3]), words(&gpu, &[0; 8]));
    assert_error(a.read(2..4).block_on(), &["2..4", "`words`", "holds 3"]);
    assert_error(gpu.submit(|batch| a.upload(batch, u32::MAX, &[1, 2])), &["4294967297"]);
    assert_error(gpu.submit(|batch| a.clear(batch, ..=3)), &["0..4"]);
    assert_error(gpu.submit(|batch| a.copy_from(batch, 0, &b, ..)), &["0..8"]);
    assert_error(gpu.submit(|batch| a.copy_from(batch, 0, &a, 2..)), &["onto itself"]);
}

#[test]
fn ensuring_doubles_up_to_the_binding_limit() {
    let gpu = baseline_gpu();
    let most = Buffer::<u32>::max_capacity(&gpu);
    assert_eq!(most, 32 << 20);
    let mut buffer = words(&gpu, &[0; 10]);
    for (asked, got) in [(5, 10), (11, 20), (100, 100), (most - 9, most - 9), (most - 8, most)] {
        buffer.ensure_capacity(asked, Contents::Discard).unwrap();
        assert_eq!(buffer.capacity(), got);
    }
    let past = buffer.ensure_capacity(most + 1, Contents::Discard);
    assert_error(past, &["max_storage_buffer_binding_size", "134217728", "134217732"]);
    assert_eq!(buffer.capacity(), most);
}

#[test]
fn a_wrapped_buffer_is_used_in_place_within_its_usages() {
    let gpu = gpu();
    let raw = gpu.device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 8,
        usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
        mapped_at_creation: false,
    });
    let mut wrapped = Buffer::<u32>::wrap(&gpu, "mine", &raw).unwrap();
    append_digit(&gpu).run(2, &[("values", &wrapped), ("digit", &7_u32)]).unwrap();
    assert_eq!(contents(&Buffer::<u32>::wrap(&gpu, "again", &raw).unwrap()), [7, 7]);
    assert_error(gpu.submit(|batch| wrapped.clear(batch, ..)), &["`mine`", "COPY_DST"]);
    assert_error(wrapped.ensure_capacity(3, Contents::Discard), &["`mine`", "2 to 3"]);
    assert_error(words(&gpu, &[1]).swap(&mut wrapped), &["`mine`", "swapped"]);
}

#[test]
fn objects_of_another_gpu_are_refused() {
    let foreign = words(&baseline_gpu(), &[1]);
    let run = append_digit(&gpu()).run(1, &[("values", &foreign), ("digit", &1_u32)]);
    assert_error(run, &["another `Gpu`"]);
}

#[derive(Clone, Debug)]
enum Op {
    Upload(u32, Vec<u32>),
    Clear(u32, u32),
    Copy(u32, u32, u32),
    Resize(u32, bool),
    Ensure(u32),
    Swap,
    Append(u32),
    Read(u32, u32),
}

fn op() -> impl Strategy<Value = Op> {
    let at = || 0..1500_u32;
    prop_oneof![
        (at(), prop::collection::vec(any::<u32>(), 0..1500)).prop_map(|(o, d)| Op::Upload(o, d)),
        (at(), at()).prop_map(|(a, b)| Op::Clear(a, b)),
        (at(), at(), at()).prop_map(|(o, a, b)| Op::Copy(o, a, b)),
        (0..4000_u32, any::<bool>()).prop_map(|(n, keep)| Op::Resize(n, keep)),
        (0..4000_u32).prop_map(Op::Ensure),
        Just(Op::Swap),
        (0..10_u32).prop_map(Op::Append),
        (at(), at()).prop_map(|(a, b)| Op::Read(a, b)),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn random_operations_in_one_batch_match_a_vec(ops in prop::collection::vec(op(), 0..40)) {
        let gpu = gpu();
        let append = append_digit(&gpu);
        let (mut x, mut y): (Vec<u32>, Vec<u32>) = ((0..2000).collect(), (5000..8000).collect());
        let (mut a, mut b) = (words(&gpu, &x), words(&gpu, &y));
        let mut reads = Vec::new();
        gpu.submit(|batch| {
            for op in &ops {
                let span = |start: u32, len: u32| start as usize..(start + len) as usize;
                match *op {
                    Op::Upload(at, ref data) => {
                        let fits = x.get_mut(at as usize..at as usize + data.len()).map(|to| to.copy_from_slice(data));
                        assert_eq!(a.upload(batch, at, data).is_ok(), fits.is_some());
                    }
                    Op::Clear(at, len) => {
                        let fits = x.get_mut(span(at, len)).map(|to| to.fill(0));
                        assert_eq!(a.clear(batch, at..at + len).is_ok(), fits.is_some());
                    }
                    Op::Copy(at, from, len) => {
                        let pair = x.get_mut(span(at, len)).zip(y.get(span(from, len)));
                        let fits = pair.map(|(to, from)| to.copy_from_slice(from));
                        assert_eq!(a.copy_from(batch, at, &b, from..from + len).is_ok(), fits.is_some());
                    }
                    Op::Resize(n, keep) => {
                        if !keep && n as usize != x.len() {
                            x.clear();
                        }
                        x.resize(n as usize, 0);
                        a.set_capacity(n, if keep { Contents::Keep(batch) } else { Contents::Discard })?;
                    }
                    Op::Ensure(n) => {
                        if n as usize > x.len() {
                            x.resize((n as usize).max(2 * x.len()), 0);
                        }
                        a.ensure_capacity(n, Contents::Keep(batch))?;
                    }
                    Op::Swap => {
                        std::mem::swap(&mut x, &mut y);
                        a.swap(&mut b)?;
                    }
                    Op::Append(digit) => {
                        x.iter_mut().for_each(|v| *v = v.wrapping_mul(10).wrapping_add(digit));
                        append.dispatch(batch, a.capacity(), &[("values", &a), ("digit", &digit)])?;
                    }
                    Op::Read(at, len) => match x.get(span(at, len)) {
                        Some(expected) => reads.push((a.record_read(batch, at..at + len)?, expected.to_vec())),
                        None => assert!(a.record_read(batch, at..at + len).is_err()),
                    },
                }
            }
            Ok(())
        })
        .unwrap();
        for (read, expected) in reads {
            prop_assert_eq!(read.wait().block_on().unwrap(), expected);
        }
        prop_assert_eq!((contents(&a), contents(&b)), (x, y));
    }
}
