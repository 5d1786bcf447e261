//! The results file: one for each GPU, holding the latest figure of every case.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// One measurement.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    /// What was measured, such as `sort-pairs`.
    pub case: String,
    /// How many elements, vertices, particles or splats.
    pub size: u64,
    /// Whose code ran, such as `resident` or `cub`.
    pub implementation: String,
    /// The median time.
    pub median_ms: f64,
    /// Other figures, such as `best_ms`.
    #[serde(flatten)]
    pub more: BTreeMap<String, f64>,
}

impl Record {
    /// Summarises `samples`, in milliseconds. There must be at least one.
    pub fn new(case: &str, size: u64, implementation: &str, mut samples: Vec<f64>) -> Self {
        samples.sort_by(f64::total_cmp);
        Self {
            case: case.to_owned(),
            size,
            implementation: implementation.to_owned(),
            median_ms: samples[samples.len() / 2],
            more: [("best_ms".to_owned(), samples[0]), ("runs".to_owned(), samples.len() as f64)]
                .into(),
        }
    }

    /// Adds another figure.
    pub fn note(&mut self, name: &str, value: f64) -> &mut Self {
        self.more.insert(name.to_owned(), value);
        self
    }

    fn key(&self) -> (&str, u64, &str) {
        (&self.case, self.size, &self.implementation)
    }
}

/// Every measurement on one GPU.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Results {
    /// The adapter's name.
    pub gpu: String,
    /// Its driver and version.
    pub driver: String,
    /// The commit that was measured.
    pub commit: String,
    /// The measurements.
    pub results: Vec<Record>,
}

impl Results {
    /// Reads a results file.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or is not the JSON of a `Results`.
    pub fn read(path: &Path) -> Result<Self> {
        let context = || format!("reading {}", path.display());
        serde_json::from_slice(&std::fs::read(path).with_context(context)?).with_context(context)
    }

    /// Writes these results to their GPU's file in `folder`, keeping the cases that were not run.
    pub(crate) fn merge_into(mut self, folder: &Path) -> Result<()> {
        let words = self.gpu.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty());
        let path = folder.join(words.collect::<Vec<_>>().join("-").to_lowercase() + ".json");
        if path.exists() {
            let mut earlier = Self::read(&path)?.results;
            earlier.retain(|old| self.results.iter().all(|new| new.case != old.case));
            self.results.extend(earlier);
        }
        self.results.sort_by(|a, b| a.key().cmp(&b.key()));
        std::fs::create_dir_all(folder)?;
        std::fs::write(&path, serde_json::to_string_pretty(&self)? + "\n")
            .with_context(|| format!("writing {}", path.display()))
    }
}
