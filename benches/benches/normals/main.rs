//! The race: area-weighted vertex normals of one mesh, six ways. Also the time to build the table.

mod meshes;
mod on_wgpu;
mod peers;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use glam::Vec3;
use gpu_core::{Buffer, Gpu, wgpu};
use mesh_normals::{Table, Topology};
use pollster::block_on;
use resident_benches::{Record, Suite, peer, test_data};

use meshes::Mesh;
use on_wgpu::{Times, Uploaded};

const RUNS: usize = 200;
/// The side of the grid on which the CPU, too, gets all its runs.
const SMALL: u32 = 512;
/// On the other meshes, the CPU stops after this long.
const CPU_TIME: Duration = Duration::from_millis(300);
/// How far a normal may be from the CPU's: about 0.01°.
const TOLERANCE: f32 = 2e-4;

/// One mesh, and the rows measured on it so far, the CPU's first.
struct Race {
    case: &'static str,
    mesh: Mesh,
    uploaded: Uploaded,
    expected: Vec<Vec3>,
    folder: PathBuf,
    rows: Vec<Record>,
}

fn main() -> Result<()> {
    let mut suite = Suite::new()?;
    let meshes = meshes(&suite);
    if !meshes.is_empty() {
        run_races(&mut suite, meshes)?;
    }
    if suite.wants("normals-table") {
        time_tables(&mut suite)?;
    }
    suite.finish()
}

fn run_races(suite: &mut Suite, meshes: Vec<(&'static str, Maker)>) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (gpu, folder) = (&suite.gpu(), scratch.path());
    // Everything is prepared at once, and nothing is timed until all of it is ready.
    let (peers, races) = std::thread::scope(|scope| {
        let peers = peers::PEERS.map(|(name, build)| (name, scope.spawn(move || build(folder))));
        let spawn =
            |(case, make): (_, Maker)| scope.spawn(move || Race::new(gpu, case, make()?, folder));
        let races: Vec<_> = meshes.into_iter().map(spawn).collect();
        let races = races.into_iter().map(|race| race.join().expect("it does not panic"));
        let peers = peers.map(|(name, peer)| (name, peer.join().expect("it does not panic")));
        (peers, races.collect::<Result<Vec<_>>>())
    });
    let mut races = races?;
    let times = on_wgpu::time(gpu, &races.iter().map(|race| &race.uploaded).collect::<Vec<_>>())?;
    for (race, times) in races.iter_mut().zip(times) {
        race.time_cpu();
        race.add_wgpu_rows(times)?;
    }
    for (name, command) in peers {
        // One broken toolchain should not cost the other rows.
        match command {
            Ok(Some(command)) => time_peer(name, command, &mut races)?,
            Ok(None) => {}
            Err(error) => println!("skipped {name}: it does not build: {error:#}"),
        }
    }
    races.into_iter().for_each(|race| race.report(suite));
    Ok(())
}

type Maker = Box<dyn FnOnce() -> Result<Mesh> + Send>;

/// The meshes that the command line asks for and the adapter can take.
fn meshes(suite: &Suite) -> Vec<(&'static str, Maker)> {
    let gpu = suite.gpu();
    let software = gpu.info().device_type == wgpu::DeviceType::Cpu;
    // The plain gather's largest arrays take six words a vertex.
    let most = if software { SMALL * SMALL } else { Buffer::<u32>::max_capacity(&gpu) / 6 };
    let wants = |case, vertices: u32| {
        if suite.wants(case) && vertices > most {
            println!("skipped {case} at {vertices} vertices: too large for this adapter");
        }
        suite.wants(case) && vertices <= most
    };
    let mut meshes: Vec<(_, Maker)> = Vec::new();
    for side in [SMALL, 708, 4096] {
        if wants("normals-grid", side * side) {
            meshes.push(("normals-grid", Box::new(move || Ok(Mesh::grid(side)))));
        }
    }
    if wants("normals-bunny", 2_300_000)
        && let Some(path) = test_data("normals-bunny", "meshes/stanford-bunny.obj")
    {
        let bunny = move || Ok(Mesh::read(&path)?.subdivided().subdivided().subdivided());
        meshes.push(("normals-bunny", Box::new(bunny)));
    }
    if wants("normals-shuffled", 1448 * 1448) {
        meshes.push(("normals-shuffled", Box::new(|| Ok(Mesh::grid(1448).shuffled()))));
    }
    meshes
}

impl Race {
    fn new(gpu: &Gpu, case: &'static str, mesh: Mesh, scratch: &Path) -> Result<Self> {
        let folder = scratch.join(format!("{case}-{}", mesh.vertex_count()));
        let adjacency = mesh.adjacency();
        std::fs::create_dir(&folder)?;
        std::fs::write(folder.join("positions"), bytemuck::cast_slice(&mesh.positions))?;
        let [starts, triangles] = &adjacency;
        for (name, words) in
            [("indices", &mesh.indices), ("starts", starts), ("triangles", triangles)]
        {
            std::fs::write(folder.join(name), bytemuck::cast_slice(words))?;
        }
        let mut expected = vec![Vec3::ZERO; mesh.positions.len()];
        mesh.scatter_normals(&mut expected);
        let uploaded = Uploaded::new(gpu, &mesh, &adjacency)?;
        Ok(Self { case, mesh, uploaded, expected, folder, rows: Vec::new() })
    }

    fn time_cpu(&mut self) {
        let whole = self.mesh.vertex_count() == SMALL * SMALL;
        let (start, mut times) = (Instant::now(), Vec::new());
        while times.len() < RUNS && (whole || times.len() < 3 || start.elapsed() < CPU_TIME) {
            let start = Instant::now();
            self.mesh.scatter_normals(std::hint::black_box(&mut self.expected));
            times.push(start.elapsed().as_secs_f64() * 1e3);
        }
        self.rows.push(Record::new(self.case, self.mesh.vertex_count().into(), "cpu", times));
    }

    fn add_wgpu_rows(&mut self, times: Times) -> Result<()> {
        let Uploaded { table, gather_normals, resident_normals, .. } = &self.uploaded;
        let table_bytes = table.byte_len() as f64 / f64::from(table.vertex_count());
        let [gather, resident] = [gather_normals, resident_normals].map(|b| block_on(b.read(..)));
        let median = |times| Record::new("", 0, "", times).median_ms;
        self.add("wgsl-gather", &gather?, times.gather)?;
        self.add("resident", &resident?, times.area)?
            .note("angle_weights_ms", median(times.angle))
            .note("uniform_weights_ms", median(times.uniform))
            .note("table_bytes_a_vertex", table_bytes);
        Ok(())
    }

    /// Adds a row, if its normals are the CPU's.
    fn add(&mut self, name: &str, normals: &[f32], times: Vec<f64>) -> Result<&mut Record> {
        let (case, normals) = (self.case, bytemuck::cast_slice::<_, Vec3>(normals));
        ensure!(normals.len() == self.expected.len(), "{case}: {name} gave {}", normals.len());
        for (vertex, (normal, expected)) in normals.iter().zip(&self.expected).enumerate() {
            let agree = normal.distance_squared(*expected) <= TOLERANCE * TOLERANCE;
            ensure!(agree, "{case}: {name} gives {normal} for vertex {vertex}, the CPU {expected}");
        }
        Ok(self.rows.push_mut(Record::new(case, normals.len() as u64, name, times)))
    }

    fn report(self, suite: &mut Suite) {
        let median_of = |name| self.rows.iter().find(|row| row.implementation == name);
        let [cpu, cuda] = ["cpu", "cuda"].map(|name| median_of(name).map(|row| row.median_ms));
        println!("\n{}, {} vertices", self.case, self.mesh.vertex_count());
        println!(
            "{:<12} {:>5} {:>10} {:>10} {:>12} {:>9}",
            "", "runs", "best ms", "median ms", "Mvertices/s", "over CPU"
        );
        for row in self.rows {
            let (median, rate) = (row.median_ms, row.size as f64 / row.median_ms / 1e3);
            let over_cpu = cpu.unwrap_or(median) / median;
            let (name, runs, best) = (&row.implementation, row.more["runs"], row.more["best_ms"]);
            println!(
                "{name:<12} {runs:>5} {best:>10.4} {median:>10.4} {rate:>12.0} {over_cpu:>8.1}×"
            );
            let row =
                suite.add(row).note("million_vertices_a_second", rate).note("over_cpu", over_cpu);
            if let Some(cuda) = cuda {
                row.note("over_cuda", cuda / median);
            }
        }
    }
}

fn time_peer(name: &str, mut command: std::process::Command, races: &mut [Race]) -> Result<()> {
    command.arg(RUNS.to_string()).args(races.iter().map(|race| &race.folder));
    let said = peer::run(&mut command)?;
    if !races[0].folder.join("times").exists() {
        println!("skipped {name}: {}", said.trim());
        return Ok(());
    }
    for race in races {
        let times = peers::take_floats(&race.folder.join("times"))?.into_iter().map(f64::from);
        race.add(name, &peers::take_floats(&race.folder.join("normals"))?, times.collect())?;
    }
    Ok(())
}

/// From a slice of indices to a table in the queue, on one thread. The size is in triangles.
fn time_tables(suite: &mut Suite) -> Result<()> {
    let gpu = suite.gpu();
    let mut meshes: Vec<_> =
        [225, 709, 2238].map(|side| ("normals-table", Mesh::grid(side))).into();
    meshes.push(("normals-table-shuffled", Mesh::grid(2238).shuffled()));
    if let Some(path) = test_data("normals-table-bunny", "meshes/stanford-bunny.obj") {
        let bunny = Mesh::read(&path)?.subdivided().subdivided().subdivided();
        meshes.push(("normals-table-bunny", bunny));
    }
    for (case, mesh) in meshes {
        let build = |_| {
            let start = Instant::now();
            let _table = Table::new(&gpu, &Topology::new(mesh.vertex_count(), &mesh.indices)?)?;
            let time = start.elapsed();
            block_on(gpu.idle())?;
            Ok(time.as_secs_f64() * 1e3)
        };
        let times = (0..3).map(build).collect::<Result<_>>()?;
        suite.add(Record::new(case, mesh.indices.len() as u64 / 3, "resident", times));
    }
    Ok(())
}
