use gpu_core::{Batch, Buffer, Contents, Count, Error, Gpu, Kernel, Result, Split};
use test_support::{FutureExt, assert_error, baseline_gpu, fresh_gpu, gpu};

use crate::{append_digit, contents, encoder, words};

fn append(kernel: &Kernel, batch: &mut Batch<'_>, values: &Buffer<u32>, digit: u32) -> Result<()> {
    kernel.dispatch(batch, values.capacity(), &[("values", values), ("digit", &digit)])
}

#[test]
fn a_kernel_recorded_many_times_keeps_each_size_and_parameter() {
    let gpu = gpu();
    let (kernel, values) = (append_digit(&gpu), words(&gpu, &[0; 1000]));
    // Enough dispatches to fill several chunks of parameters.
    gpu.submit(|batch| {
        (1..=1000_u32)
            .try_for_each(|n| kernel.dispatch(batch, n, &[("values", &values), ("digit", &n)]))
    })
    .unwrap();
    let expected = |i: u32| (i + 1..=1000).fold(0_u32, |v, n| v.wrapping_mul(10).wrapping_add(n));
    assert_eq!(contents(&values), (0..1000).map(expected).collect::<Vec<_>>());
}

#[test]
fn encoders_submitted_in_reverse_keep_their_own_parameters() {
    let gpu = gpu();
    let (kernel, values) = (append_digit(&gpu), words(&gpu, &[0]));
    let (mut first, mut second) = (encoder(&gpu), encoder(&gpu));
    append(&kernel, &mut gpu.batch(&mut first), &values, 1).unwrap();
    append(&kernel, &mut gpu.batch(&mut second), &values, 2).unwrap();
    gpu.queue().submit([second.finish()]);
    gpu.idle().block_on().unwrap();
    kernel.run(1, &[("values", &values), ("digit", &3_u32)]).unwrap();
    gpu.queue().submit([first.finish()]);
    assert_eq!(contents(&values), [231]);
}

#[test]
fn a_dropped_encoder_changes_nothing_and_returns_its_memory() {
    let gpu = fresh_gpu(false);
    let (kernel, values) = (append_digit(&gpu), words(&gpu, &[5]));
    let dropped_frame = || {
        let mut encoder = encoder(&gpu);
        let mut batch = gpu.batch(&mut encoder);
        values.upload(&mut batch, 0, &[9]).unwrap();
        append(&kernel, &mut batch, &values, 1).unwrap();
        let (read, submission) = (values.record_read(&mut batch, ..).unwrap(), batch.submission());
        batch.finish();
        drop(encoder);
        assert!(submission.is_dropped() && !submission.is_done());
        assert_error(read.wait().block_on(), &["dropped without being submitted"]);
        gpu.statistics()
    };
    assert_eq!(dropped_frame(), dropped_frame());
    assert_eq!(contents(&values), [5]);
}

#[test]
fn growth_in_a_dropped_batch_is_an_error_until_the_contents_are_given_up() {
    let gpu = gpu();
    let mut values = words(&gpu, &[1, 2]);
    let mut lost = encoder(&gpu);
    values.ensure_capacity(3, Contents::Keep(&mut gpu.batch(&mut lost))).unwrap();
    gpu.submit(|batch| values.ensure_capacity(5, Contents::Keep(batch))).unwrap();
    drop(lost);
    assert!(matches!(values.read(..).block_on(), Err(Error::Dropped { .. })));
    let run = append_digit(&gpu).run(1, &[("values", &values), ("digit", &1_u32)]);
    assert_error(run, &["`words`", "grew"]);
    values.ensure_capacity(1, Contents::Discard).unwrap();
    assert_eq!(contents(&values).len(), 8);
}

#[test]
fn growth_uploads_and_swaps_keep_their_place_between_dispatches() {
    let gpu = gpu();
    let (kernel, mut a, mut b) = (append_digit(&gpu), words(&gpu, &[1, 2]), words(&gpu, &[9]));
    gpu.submit(|batch| {
        append(&kernel, batch, &a, 3)?;
        a.set_capacity(3, Contents::Keep(batch))?;
        a.upload(batch, 1, &[7])?;
        append(&kernel, batch, &a, 4)?;
        a.swap(&mut b)?;
        append(&kernel, batch, &a, 5)
    })
    .unwrap();
    assert_eq!((contents(&a), contents(&b)), (vec![95], vec![134, 74, 4]));
}

#[test]
fn threads_share_a_gpu_and_a_kernel() {
    fn shareable<T: Send + Sync>() {}
    shareable::<(
        Gpu,
        Kernel,
        Buffer<u32>,
        Batch<'_>,
        gpu_core::Shader,
        gpu_core::Readback<Vec<u32>>,
    )>();
    shareable::<(gpu_core::RenderPipeline, gpu_core::BoundPipeline, Error)>();

    let gpu = gpu();
    let kernel = append_digit(&gpu);
    std::thread::scope(|scope| {
        for digit in 1..=6_u32 {
            let (gpu, kernel) = (&gpu, &kernel);
            scope.spawn(move || {
                for round in 0..40 {
                    let values = words(gpu, &[round; 100]);
                    gpu.submit(|batch| append(kernel, batch, &values, digit)).unwrap();
                    assert_eq!(contents(&values), [round * 10 + digit; 100]);
                }
            });
        }
    });
}

#[test]
fn ten_thousand_frames_create_nothing() {
    let gpu = fresh_gpu(true);
    let kernel = append_digit(&gpu);
    let (mut a, mut b, count) = (words(&gpu, &[0]), words(&gpu, &[0]), words(&gpu, &[1]));
    let mut frame = |number: u32| {
        let read = gpu.submit(|batch| {
            a.upload(batch, 0, &[number])?;
            kernel.dispatch(
                batch,
                Count::on_gpu(&count, 0, 1),
                &[("values", &a), ("digit", &1_u32)],
            )?;
            a.swap(&mut b)?;
            b.record_read(batch, ..)
        });
        assert_eq!(read.unwrap().wait().block_on().unwrap(), [number * 10 + 1]);
        gpu.idle().block_on().unwrap();
    };
    (0..4).for_each(&mut frame);
    let warm = gpu.statistics();
    (0..10_000).for_each(&mut frame);
    assert_eq!(gpu.statistics(), warm);
}

#[test]
fn the_cache_lets_go_of_dropped_and_idle_buffers() {
    let gpu = fresh_gpu(true);
    let (kernel, dropped, idle) = (append_digit(&gpu), words(&gpu, &[0]), words(&gpu, &[0]));
    gpu.submit(|batch| append(&kernel, batch, &dropped, 1).and(append(&kernel, batch, &idle, 1)))
        .unwrap();
    assert_eq!(gpu.statistics().bind_groups, 2);
    drop(dropped);
    assert_eq!(gpu.statistics().bind_groups, 1);

    // Many batches in one frame do not age anything.
    let mut frame = encoder(&gpu);
    (0..500).for_each(|_| gpu.batch(&mut frame).finish());
    gpu.queue().submit([frame.finish()]);
    assert_eq!(gpu.statistics().bind_groups, 1);

    (0..80).for_each(|_| gpu.idle().block_on().unwrap());
    assert_eq!((gpu.statistics().bind_groups, gpu.statistics().pooled_bytes), (0, 0));
}

#[test]
fn each_split_times_its_own_spans() {
    let gpu = gpu();
    let (kernel, values) = (append_digit(&gpu), words(&gpu, &[0; 5000]));
    let spans = |split, repeats| {
        let frame = |batch: &mut Batch<'_>| {
            batch.stage("frame", |batch| {
                batch.stage("clear", |batch| values.clear(batch, ..))?;
                batch.stage("work", |batch| {
                    (0..repeats).try_for_each(|_| append(&kernel, batch, &values, 1))
                })
            })
        };
        let timings =
            gpu.submit(|batch| batch.time(split, frame)).unwrap().wait().block_on().unwrap();
        assert!(!timings.total().is_zero());
        assert_eq!(timings.by_label()[0].1, timings.total());
        timings
            .spans()
            .iter()
            .map(|span| format!("{}{}", span.depth, span.label))
            .collect::<Vec<_>>()
    };
    assert_eq!(spans(Split::OuterStages, 2), ["0frame"]);
    assert_eq!(spans(Split::Stages, 2), ["0frame", "1clear", "1work"]);
    assert_eq!(contents(&values), [11; 5000]);
    // More passes than one query set holds.
    assert_eq!(spans(Split::Kernels, 300), ["0append"; 300]);
    assert_error(
        baseline_gpu().submit(|batch| batch.time(Split::Kernels, |_| Ok(()))),
        &["TIMESTAMP_QUERY"],
    );
}
