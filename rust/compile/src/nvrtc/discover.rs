//! Finds an NVRTC that suits the driver and the card, and the headers that belong to it.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use ferrogpu_device::{Error, Result};
use parking_lot::Mutex;

use super::Nvrtc;

/// Names the library, its folder or its installation. Nothing else is then tried.
pub const OVERRIDE_VARIABLE: &str = "FERROGPU_NVRTC";

/// Where a toolkit, a conda environment or a Python installation keeps the library.
const LAYOUTS: &[&str] = &[
    "",
    "lib64",
    "lib",
    "lib/*-linux-gnu",
    "bin",
    "bin/x64",
    "Library/bin",
    "nvidia/*/lib",
    "lib/python3*/*-packages/nvidia/*/lib",
    "Lib/site-packages/nvidia/*/bin",
    "Lib/site-packages/nvidia/*/bin/*",
];

const FILES: &str = if cfg!(windows) { "nvrtc64_*_0.dll" } else { "libnvrtc.so.*" };
const BUILTINS: &str = if cfg!(windows) { "nvrtc-builtins64_*.dll" } else { "libnvrtc-builtins.so.*" };

/// The names for the system's loader, which has its own list of folders.
const SYSTEM_NAMES: [&str; 3] = if cfg!(windows) {
    ["nvrtc64_130_0.dll", "nvrtc64_120_0.dll", "nvrtc64_112_0.dll"]
} else {
    ["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"]
};

pub struct Search {
    pub found: Option<&'static Nvrtc>,
    /// One line for each place or library that did not serve, with the reason.
    pub tried: Vec<String>,
}

/// An NVRTC whose output a driver of this version (12060 for 12.6) loads. With `None`, any.
pub fn find(driver: Option<u32>) -> Result<&'static Nvrtc> {
    choose(driver, None)
}

/// The same, and one that still compiles for a card of this compute capability.
pub fn for_target(driver: u32, capability: (u32, u32)) -> Result<&'static Nvrtc> {
    choose(Some(driver), Some(capability.0 * 10 + capability.1))
}

/// The NVRTC of one installation, folder or file.
pub fn at(place: &Path) -> Result<&'static Nvrtc> {
    let library = libraries(place).into_iter().next();
    load(&library.ok_or_else(|| Error::unavailable(format!("{}: no {FILES}", place.display())))?)
}

/// What `find` does, with the full account.
pub fn search(driver: Option<u32>) -> Search {
    search_for(driver, None)
}

/// What to install.
pub fn advice(driver: Option<u32>) -> String {
    let major = driver.map_or(12, |driver| driver / 1000);
    let wheels = match major {
        ..=12 => format!("nvidia-cuda-nvrtc-cu{major} nvidia-cuda-runtime-cu{major}"),
        _ => format!("\"nvidia-cuda-nvrtc=={major}.*\" \"nvidia-cuda-runtime=={major}.*\""),
    };
    format!(
        "Install the CUDA {major} toolkit, or run `pip install {wheels}`, or `conda install -c \
         conda-forge cuda-nvrtc cuda-cudart-dev cuda-version={major}`, or set {OVERRIDE_VARIABLE} \
         to the library or its folder"
    )
}

pub(crate) fn choose(driver: Option<u32>, architecture: Option<u32>) -> Result<&'static Nvrtc> {
    type Wanted = (Option<u32>, Option<u32>);
    // Failures are not kept, so a long-lived process finds what is installed later.
    static CHOSEN: Mutex<BTreeMap<Wanted, &'static Nvrtc>> = Mutex::new(BTreeMap::new());
    let mut chosen = CHOSEN.lock();
    if let Some(nvrtc) = chosen.get(&(driver, architecture)) {
        return Ok(nvrtc);
    }
    let Search { found, tried } = search_for(driver, architecture);
    let nvrtc = found.ok_or_else(|| {
        // NVRTC 13 dropped the cards before 7.5, and the drivers that serve them run 12's output.
        let old_card = architecture.is_some_and(|architecture| architecture < 75);
        let advice = advice(if old_card { driver.min(Some(12_000)) } else { driver });
        let tried = tried.join("\n  ");
        Error::unavailable(format!(
            "compiling for CUDA needs NVRTC, and no suitable one was found. {advice}. Tried:\n  {tried}"
        ))
    })?;
    chosen.insert((driver, architecture), nvrtc);
    Ok(nvrtc)
}

fn search_for(driver: Option<u32>, architecture: Option<u32>) -> Search {
    let mut tried = Vec::new();
    let mut second_best = None;
    let only = variable(OVERRIDE_VARIABLE);
    let system = SYSTEM_NAMES.iter().filter(|_| only.is_none()).map(PathBuf::from);
    let places = only.clone().map_or_else(places, |only| vec![only]);
    let listed = places.into_iter().map(|place| (libraries(&place), place));
    for (libraries, place) in listed.chain(system.map(|name| (vec![name.clone()], name))) {
        if libraries.is_empty() {
            tried.push(format!("{}: no {FILES}", place.display()));
        }
        for path in libraries {
            match load(&path).and_then(|nvrtc| Ok((nvrtc, fits(nvrtc, driver, architecture)?))) {
                Ok((nvrtc, true)) => return Search { found: Some(nvrtc), tried },
                Ok((nvrtc, false)) => second_best = second_best.or(Some(nvrtc)),
                Err(why) => tried.push(format!("{}: {why}", path.display())),
            }
        }
    }
    Search { found: second_best, tried }
}

/// An error if this NVRTC can't serve, and `false` if it can but is newer than the driver.
fn fits(nvrtc: &Nvrtc, driver: Option<u32>, architecture: Option<u32>) -> Result<bool> {
    let (major, minor) = nvrtc.version();
    let refuse = |why: String| Err(Error::unavailable(format!("NVRTC {major}.{minor} {why}")));
    let driver = driver.map_or((u32::MAX, 0), |driver| (driver / 1000, driver % 1000 / 10));
    if major > driver.0 {
        return refuse(format!("is too new for a CUDA {}.{} driver", driver.0, driver.1));
    }
    match architecture {
        Some(card) if nvrtc.architectures().iter().all(|&known| known > card) => {
            refuse(format!("no longer compiles for compute capability {}.{}", card / 10, card % 10))
        }
        _ => Ok((major, minor) <= driver),
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(Into::into)
}

/// Installations, with those that the user has pointed at first.
fn places() -> Vec<PathBuf> {
    let list = |name| env::split_paths(&env::var_os(name).unwrap_or_default()).collect::<Vec<_>>();
    let named = ["CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"];
    let mut places: Vec<_> = named.into_iter().filter_map(variable).collect();
    places.extend(list("LD_LIBRARY_PATH").into_iter().chain(list("PYTHONPATH")));
    let bins = list("PATH").into_iter().filter(|folder| folder.ends_with("bin"));
    places.extend(bins.filter_map(|bin| Some(bin.parent()?.to_owned())));
    places.extend(["/usr/local/cuda", "/opt/cuda"].map(Into::into));
    places.extend(matches(Path::new("/usr/local"), "cuda-*"));
    if let Some(home) = dirs::home_dir() {
        let own = [".local", "miniforge3", "miniconda3", "anaconda3", "micromamba"];
        places.extend(own.map(|name| home.join(name)));
    }
    places.extend(["/usr/local", "/usr", "/opt/conda"].map(Into::into));
    // A relative entry would load code from whichever folder the JVM happened to start in.
    let mut seen = std::collections::BTreeSet::new();
    places.retain(|place| place.is_absolute() && place.is_dir() && seen.insert(place.clone()));
    places
}

/// The paths under `folder` that fit `pattern`, with later versions first.
fn matches(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let pattern = format!("{}/{pattern}", glob::Pattern::escape(&folder.to_string_lossy()));
    let mut paths: Vec<_> = glob::glob(&pattern).into_iter().flatten().flatten().collect();
    paths.reverse();
    paths
}

fn libraries(place: &Path) -> Vec<PathBuf> {
    let mut files = Vec::from_iter(place.is_file().then(|| place.to_owned()));
    for layout in LAYOUTS {
        files.extend(matches(place, &format!("{layout}/{FILES}")));
    }
    let mut files: Vec<_> = files.iter().filter_map(|file| file.canonicalize().ok()).collect();
    files.retain(|file| !file.iter().any(|part| part == "stubs"));
    files.dedup();
    files
}

fn load(path: &Path) -> Result<&'static Nvrtc> {
    static LOADED: Mutex<Vec<&'static Nvrtc>> = Mutex::new(Vec::new());
    let mut loaded = LOADED.lock();
    if let Some(nvrtc) = loaded.iter().find(|nvrtc| nvrtc.path() == path) {
        return Ok(nvrtc);
    }
    let nvrtc = Box::leak(Box::new(Nvrtc::open(path)?));
    loaded.push(nvrtc);
    Ok(nvrtc)
}

impl Nvrtc {
    /// NVRTC opens its companion by bare name, which works outside the loader's path only if that
    /// is loaded already.
    pub(super) fn load_builtins(&self) {
        let beside = self.path().parent().filter(|folder| folder.is_absolute());
        for builtins in beside.map(|folder| matches(folder, BUILTINS)).unwrap_or_default() {
            // SAFETY: the library holds only data, and comes from the same folder as NVRTC.
            std::mem::forget(unsafe { libloading::Library::new(&builtins) });
        }
    }

    /// The folders of the CUDA headers that were installed with it, such as `cuda_fp16.h`.
    pub fn include_folders(&self) -> Vec<PathBuf> {
        // pip splits the headers over packages that stand beside NVRTC's.
        const BESIDE: &[&str] = &[
            "include",
            "../cuda_runtime/include",
            "../cuda_nvcc/include",
            "../cuda_cccl/include",
            "../curand/include",
        ];
        let roots = self.path().ancestors().skip(2).take(2).filter(|root| root.is_absolute());
        for root in roots {
            let folders = BESIDE.iter().filter_map(|folder| root.join(folder).canonicalize().ok());
            let mut folders: Vec<_> = folders.collect();
            if folders.iter().any(|folder| folder.join("cuda_fp16.h").is_file()) {
                folders.extend(Some(folders[0].join("cccl")).filter(|cccl| cccl.is_dir()));
                return folders;
            }
        }
        Vec::new()
    }
}
