use std::path::Path;

use ferrogpu_bindgen::{formats, jcuda, natives, write};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new("../..");
    let out = std::env::var("OUT_DIR")?;
    println!("cargo::rerun-if-changed={}", root.join(natives::FOLDER).display());
    write(&Path::new(&out).join("exports.rs"), &natives::exports(root)?)?;
    for file in formats::API_ENUMS.map(|(file, _)| file).into_iter().chain([formats::FILE]) {
        println!("cargo::rerun-if-changed={}", root.join(file).display());
    }
    write(&Path::new(&out).join("formats.rs"), &formats::readers(root)?)?;
    println!("cargo::rerun-if-changed={}", root.join(jcuda::FOLDER).display());
    println!("cargo::rerun-if-changed={}", root.join(jcuda::SOURCES).display());
    write(&Path::new(&out).join("driver_exports.rs"), &jcuda::exports(root)?)?;
    write(&Path::new(&out).join("library_callers.rs"), &jcuda::libraries::callers()?)?;
    if std::env::var("CARGO_CFG_TARGET_OS")? == "linux" {
        // Threads and signal handlers run this library's code, also after its class loader is gone.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
    Ok(())
}
