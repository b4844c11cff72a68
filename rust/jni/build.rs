use std::path::Path;

use ferrogpu_bindgen::{formats, jcuda, natives, operations, write};

/// zig's linker ignores rustc's list of exports. Without this one it exports every symbol, and a DLL holds only 65,535.
fn mingw_export_list(exports: &str) -> String {
    let words = exports.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let names: Vec<_> = words.filter(|word| word.starts_with("Java_")).chain(["JNI_OnLoad"]).collect();
    let directives = format!(".section .drectve\n.ascii \" -export:{}\"\n.text", names.join(" -export:"));
    format!("#[cfg(all(windows, target_env = \"gnu\"))]\nstd::arch::global_asm!({directives:?});\n")
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new("../..");
    let out = std::env::var("OUT_DIR")?;
    println!("cargo::rerun-if-changed={}", root.join(natives::FOLDER).display());
    let exports = natives::exports(root)? + &jcuda::exports(root)?;
    write(&Path::new(&out).join("exports.rs"), &(mingw_export_list(&exports) + &exports))?;
    for file in formats::API_ENUMS.map(|(file, _)| file).into_iter().chain([formats::FILE]) {
        println!("cargo::rerun-if-changed={}", root.join(file).display());
    }
    write(&Path::new(&out).join("formats.rs"), &formats::readers(root)?)?;
    for source in [operations::FOLDER, operations::TABLE] {
        println!("cargo::rerun-if-changed={}", root.join(source).display());
    }
    write(&Path::new(&out).join("operations.rs"), &operations::dispatcher(root)?)?;
    println!("cargo::rerun-if-changed={}", root.join(jcuda::FOLDER).display());
    println!("cargo::rerun-if-changed={}", root.join(jcuda::SOURCES).display());
    write(&Path::new(&out).join("library_callers.rs"), &jcuda::libraries::callers()?)?;
    if std::env::var("CARGO_CFG_TARGET_OS")? == "linux" {
        // Threads and signal handlers run this library's code, also after its class loader is gone.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
    Ok(())
}
