use std::path::Path;

use ferrogpu_bindgen::{natives, write};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new("../..");
    let out = std::env::var("OUT_DIR")?;
    println!("cargo::rerun-if-changed={}", root.join(natives::FOLDER).display());
    write(&Path::new(&out).join("exports.rs"), &natives::exports(root)?)?;
    Ok(())
}
