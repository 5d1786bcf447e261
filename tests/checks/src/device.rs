//! What a browser does differently from native wgpu.

use std::pin::pin;
use std::task::Poll;

use anyhow::{Result, ensure};
use gpu_core::{Buffer, Error, Gpu};
use gpu_sort::{Order, RadixSort};

/// A warm-up hands the thread back to the page between compilations.
pub(crate) async fn warm_up(gpu: &Gpu) -> Result<()> {
    let built = || gpu.statistics().pipelines_built;
    let mut sort = RadixSort::<u32>::new(gpu, &Default::default())?;
    let (mut warm_up, cold, mut most_at_once) = (pin!(gpu.warm_up()), built(), 0);
    std::future::poll_fn(|context| -> Poll<gpu_core::Result<()>> {
        let before = built();
        let state = warm_up.as_mut().poll(context);
        most_at_once = most_at_once.max(built() - before);
        state
    })
    .await?;
    let warm = built();
    ensure!(most_at_once < warm - cold, "all {most_at_once} pipelines were built without a pause");

    let keys = Buffer::from_slice(gpu, "keys", &[2, 1])?;
    gpu.submit(|batch| sort.sort_keys(batch, &keys, 2, Order::ascending()))?;
    ensure!(keys.read(..).await? == [1, 2] && built() == warm, "a sort compiled after a warm-up");
    Ok(())
}

/// A read fails once the device is lost, and so does what follows.
pub(crate) async fn lose(gpu: &Gpu) -> Result<()> {
    let values = Buffer::from_slice(gpu, "values", &[1_u32])?;
    gpu.device().destroy();
    let results = [
        values.read(..).await.map(drop),
        gpu.idle().await,
        Buffer::<u32>::new(gpu, "late", 1).map(drop),
    ];
    ensure!(results.iter().all(|it| *it == Err(Error::DeviceLost)), "after a loss: {results:?}");
    Ok(())
}
