//! Running cases under criterion and collecting their samples.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use criterion::{Criterion, SamplingMode};
use gpu_core::{Batch, Gpu, Split};
use pollster::block_on;

use crate::{Record, Results, wake};

/// Runs in one submit: enough to keep the GPU busy, since one that idles between samples is erratic.
const RUNS_PER_SUBMIT: u64 = 32;

/// A GPU that has idled for longer than this is woken again.
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

/// The cases of one benchmark program.
pub struct Suite {
    gpu: Gpu,
    criterion: Criterion,
    filters: Vec<String>,
    records: Vec<Record>,
    /// When the GPU last finished a case.
    last_busy: Option<Instant>,
}

impl Suite {
    /// Opens the fastest adapter and reads the command line.
    ///
    /// # Errors
    ///
    /// If there is no adapter, or it refuses a device.
    pub fn new() -> Result<Self> {
        let gpu = block_on(Gpu::new())?;
        println!("adapter: {}", gpu.info().name);
        let criterion = Criterion::default()
            .output_directory(&std::env::temp_dir().join("resident-criterion"))
            .warm_up_time(Duration::from_millis(40))
            .measurement_time(Duration::from_millis(160))
            .sample_size(10)
            .nresamples(1001);
        let filters = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
        Ok(Self { gpu, criterion, filters, records: Vec::new(), last_busy: None })
    }

    /// The device, with everything enabled that speeds us up.
    pub fn gpu(&self) -> Gpu {
        self.gpu.clone()
    }

    /// A device at WebGPU's default limits whose only feature is timestamps.
    ///
    /// # Errors
    ///
    /// If the adapter has no timestamp queries, or refuses a second device.
    pub fn baseline_gpu(&self) -> Result<Gpu> {
        use gpu_core::wgpu;
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapters = block_on(instance.enumerate_adapters(self.gpu.info().backend.into()));
        let adapter =
            adapters.iter().find(|adapter| adapter.get_info().name == self.gpu.info().name);
        let descriptor = wgpu::DeviceDescriptor {
            required_features: wgpu::Features::TIMESTAMP_QUERY,
            ..Default::default()
        };
        let adapter = adapter.ok_or_else(|| anyhow::anyhow!("the adapter has gone"))?;
        let (device, queue) = block_on(adapter.request_device(&descriptor))?;
        Ok(Gpu::from_wgpu(device, queue)?)
    }

    /// Whether the command line asks for `case`.
    pub fn wants(&self, case: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| case.contains(filter))
    }

    /// Times `work` with GPU timestamps. `restore` runs before every run, untimed. `id` is the case,
    /// the size and the implementation.
    ///
    /// # Errors
    ///
    /// If `restore` or `work` fails on its first runs, or `gpu` has no timestamp queries.
    pub fn time_gpu(
        &mut self,
        id: (&str, u64, &str),
        gpu: &Gpu,
        mut restore: impl FnMut(&mut Batch<'_>) -> gpu_core::Result<()>,
        mut work: impl FnMut(&mut Batch<'_>) -> gpu_core::Result<()>,
    ) -> Result<&mut Record> {
        let mut run = |batch: &mut Batch<'_>| {
            restore(batch)?;
            batch.stage("timed", &mut work)
        };
        // The first run may compile kernels, during which the GPU idles.
        gpu.submit(&mut run)?;
        if self.last_busy.is_none_or(|busy| busy.elapsed() > LONGEST_PAUSE) {
            wake(gpu, &mut run)?;
        }
        let sample = |runs: u64| {
            let pending = gpu.submit(|batch| {
                batch.time(Split::OuterStages, |batch| {
                    (0..runs.min(RUNS_PER_SUBMIT)).try_for_each(|_| run(batch))
                })
            })?;
            let timings = block_on(pending.wait())?;
            let timed = timings.spans().iter().filter(|span| span.label == "timed");
            Ok(timed.map(|span| span.duration).collect())
        };
        let record = self.measure(id, sample)?;
        self.last_busy = Some(Instant::now());
        Ok(self.add(record))
    }

    /// `sample` is asked for some runs, and returns the times of one or more.
    fn measure(
        &mut self,
        (case, size, implementation): (&str, u64, &str),
        mut sample: impl FnMut(u64) -> Result<Vec<Duration>>,
    ) -> Result<Record> {
        // The first run compiles and allocates, and shows any error outside criterion.
        sample(1)?;
        let mut samples = Vec::new();
        let mut group = self.criterion.benchmark_group(case);
        group.sampling_mode(SamplingMode::Flat);
        group.bench_function(format!("{implementation}/{size}"), |bencher| {
            bencher.iter_custom(|runs| {
                let mut times = Vec::new();
                while (times.len() as u64) < runs {
                    times.extend(sample(runs - times.len() as u64).expect("the first run worked"));
                }
                samples.extend(times.iter().map(|time| time.as_secs_f64() * 1e3));
                times.iter().sum()
            });
        });
        group.finish();
        Ok(Record::new(case, size, implementation, samples))
    }

    /// Adds a measurement made some other way, such as a peer's.
    pub fn add(&mut self, record: Record) -> &mut Record {
        self.records.push_mut(record)
    }

    /// Prints the medians, and saves them if `RESIDENT_RESULTS` names a folder.
    ///
    /// # Errors
    ///
    /// If the results file in that folder cannot be read or written.
    pub fn finish(self) -> Result<()> {
        for Record { case, size, implementation, median_ms, more } in &self.records {
            let more: String =
                more.iter().map(|(name, value)| format!("  {name} {value:.4}")).collect();
            println!("{case:<22} {size:>10} {implementation:<22} {median_ms:>9.4} ms{more}");
        }
        let Some(folder) = std::env::var_os("RESIDENT_RESULTS") else { return Ok(()) };
        let info = self.gpu.info();
        let results = Results {
            gpu: info.name.clone(),
            driver: format!("{} {}", info.driver, info.driver_info),
            commit: std::env::var("RESIDENT_COMMIT").unwrap_or_else(|_| "unknown".to_owned()),
            results: self.records,
        };
        results.merge_into(folder.as_ref())
    }
}

impl std::fmt::Debug for Suite {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Suite").field("records", &self.records).finish_non_exhaustive()
    }
}

/// A path in the folder `RESIDENT_TEST_DATA`. If it is not there, says that `case` is skipped.
pub fn test_data(case: &str, path: &str) -> Option<PathBuf> {
    let found =
        std::env::var_os("RESIDENT_TEST_DATA").map(|folder| PathBuf::from(folder).join(path));
    found.filter(|path| path.exists()).or_else(|| {
        println!("skipped {case}: RESIDENT_TEST_DATA does not name a folder with {path}");
        None
    })
}
