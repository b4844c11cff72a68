//! Feeds any bytes to each parser, and checks what must hold of its result. The fuzz targets and
//! `mutations` both call these.

use std::collections::HashMap;

use ferrogpu_compile::cache::Key;
use ferrogpu_compile::cuda::{debug_info, references};
use ferrogpu_compile::opencl::text::Text;
use ferrogpu_compile::{CudaBinary, Language, Source, find_kernel, inspect, limits};
use serde::Serializer;
use serde::ser::SerializeTuple;

/// PTX, cubins, fatbins, and the signatures in their symbols.
pub fn image(bytes: &[u8]) {
    let Ok(binary) = inspect(bytes) else { return };
    for kernel in binary.kernels.iter().take(8) {
        assert!(kernel.references.iter().all(|&index| index < binary.references.len()));
        assert!(find_kernel(&binary.kernels, &kernel.symbol).is_ok());
        let _ = find_kernel(&binary.kernels, &format!("{}()", kernel.name));
    }
    assert!(inspect(&binary.image).unwrap() == binary, "the checked image reads the same");
}

/// Signatures from the debug sections of PTX.
pub fn signatures(bytes: &[u8]) {
    let _ = debug_info::read(&String::from_utf8_lossy(bytes));
}

/// The PTX rewrite, with `a` a texture and `b` a surface.
pub fn rewrite(bytes: &[u8]) {
    let ptx = String::from_utf8_lossy(bytes);
    let types = [("a", "texture<float,2,cudaReadModeElementType>"), ("b", "surface<void,2>")];
    let _ = references::rewrite(&ptx, &types.map(|(name, kind)| (name.into(), kind.into())).into());
    if let Ok(unchanged) = references::rewrite(&ptx, &HashMap::new()) {
        assert!(unchanged == ptx || ptx.contains("ferrogpu_handle"), "PTX without references is untouched");
    }
}

/// Limits, comments and includes. A form feed separates the main text from the headers `a` and `b`.
pub fn source(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    // No input may make the parser open a file outside the working folder.
    if ["\"/", "</", "..", "\"\\", "<\\", ":"].iter().any(|path| text.contains(path)) {
        return;
    }
    let mut parts = text.split('\u{c}');
    let mut source = Source::new(Language::OpenCl, "main", parts.next().unwrap_or_default());
    source.headers = ["a", "b"].into_iter().zip(parts).map(|(name, text)| (name.into(), text.into())).collect();
    if limits::check_source(&source).is_ok() {
        let _ = Text::of(&source);
    }
}

/// A cache entry as it lies on disk, and the same bytes as a payload that passed the hash.
pub fn cache_entry(bytes: &[u8]) {
    struct Raw<'a>(&'a [u8]);
    impl serde::Serialize for Raw<'_> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let mut tuple = serializer.serialize_tuple(self.0.len())?;
            self.0.iter().try_for_each(|byte| tuple.serialize_element(byte))?;
            tuple.end()
        }
    }
    let key = Key::of(&0).unwrap();
    assert!(key.decode::<CudaBinary>(bytes).is_none());
    if let Some(binary) = key.decode::<CudaBinary>(&key.encode(&Raw(bytes)).unwrap()) {
        assert!(key.decode(&key.encode(&binary).unwrap()) == Some(binary));
    }
}
