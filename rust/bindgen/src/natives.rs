//! Each `pub fn` in `rust/jni/src/natives/<name>.rs` becomes a JNI export and a static method of
//! `dev.ferrogpu.internal.<Name>Natives`. A first parameter `&Env` stays on the Rust side. A function that
//! takes Java's word for an address or a size is an `unsafe fn`, whose `# Safety` section its Java callers must meet.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use anyhow::{Context, Result, bail};
use heck::{ToLowerCamelCase, ToUpperCamelCase};
use quote::ToTokens;

use crate::kinds::Kind;
use crate::{formats, operations};

/// The folder of declarations, below the repository root.
pub const FOLDER: &str = "rust/jni/src/natives";

struct Module {
    name: String,
    functions: Vec<Function>,
}

struct Function {
    name: String,
    takes_env: bool,
    params: Vec<(String, Kind)>,
    returns: Kind,
    fallible: bool,
}

/// The Rust source of all exports, and of `VERSION`.
pub fn exports(root: &Path) -> Result<String> {
    let modules = read(root)?;
    let mut text = format!("pub const VERSION: &str = {:?};\n", version(root, &modules)?);
    for module in &modules {
        text.extend(module.functions.iter().map(|function| function.export(module)));
    }
    Ok(text)
}

pub fn write_java(root: &Path, out: &Path) -> Result<()> {
    let modules = read(root)?;
    let write = |class: &str, body: &str| {
        let text = format!(
            "package dev.ferrogpu.internal;\n\n/** Generated from rust/jni. */\n\
             public final class {class} {{\n  private {class}() {{}}\n{body}}}\n"
        );
        crate::write(&out.join(format!("dev/ferrogpu/internal/{class}.java")), &text)
    };
    for module in &modules {
        write(&module.class(), &module.java())?;
    }
    write("Wire", &formats::java(root)?)?;
    write("Bindings", &format!("  public static final String VERSION = {:?};\n", version(root, &modules)?))
}

/// Differs between any two builds whose declarations differ.
fn version(root: &Path, modules: &[Module]) -> Result<String> {
    let mut hasher = DefaultHasher::new();
    formats::java(root)?.hash(&mut hasher);
    operations::java(root)?.hash(&mut hasher);
    modules.iter().for_each(|module| module.java().hash(&mut hasher));
    Ok(format!("{}+{:08x}", env!("CARGO_PKG_VERSION"), hasher.finish() as u32))
}

fn read(root: &Path) -> Result<Vec<Module>> {
    let mut modules = Vec::new();
    for entry in std::fs::read_dir(root.join(FOLDER))? {
        let path = entry?.path();
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(name) = file.strip_suffix(".rs").filter(|&name| name != "mod") {
            modules.push(Module::parse(name, &std::fs::read_to_string(&path)?).with_context(|| format!("in {file}"))?);
        }
    }
    modules.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(modules)
}

pub(crate) fn compact(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string().replace(' ', "")
}

pub(crate) fn list<T>(items: &[T], item: impl Fn(&T) -> String) -> String {
    items.iter().map(item).collect::<Vec<_>>().join(", ")
}

impl Module {
    fn parse(name: &str, source: &str) -> Result<Self> {
        let mut functions = Vec::new();
        for item in syn::parse_file(source)?.items {
            if let syn::Item::Fn(syn::ItemFn { vis: syn::Visibility::Public(_), sig, .. }) = item {
                functions.push(Function::parse(&sig).with_context(|| format!("in fn {}", sig.ident))?);
            }
        }
        Ok(Self { name: name.to_owned(), functions })
    }

    fn class(&self) -> String {
        format!("{}Natives", self.name.to_upper_camel_case())
    }

    fn java(&self) -> String {
        // The loader itself calls LibraryNatives, to check what it has loaded.
        let load = if self.name == "library" { "" } else { "  static { NativeLibrary.load(); }\n" };
        self.functions.iter().fold(load.to_owned(), |text, function| text + &function.java())
    }
}

impl Function {
    fn parse(signature: &syn::Signature) -> Result<Self> {
        let (mut params, mut takes_env) = (Vec::new(), false);
        for input in &signature.inputs {
            let syn::FnArg::Typed(input) = input else { bail!("a native takes no self") };
            match compact(&input.ty).as_str() {
                "&Env" => takes_env = true,
                rust => params.push((compact(&input.pat).to_lower_camel_case(), Kind::of(rust)?)),
            }
        }
        let returns = match &signature.output {
            syn::ReturnType::Default => "()".to_owned(),
            syn::ReturnType::Type(_, rust) => compact(rust),
        };
        let success = returns.strip_prefix("Result<").and_then(|rest| rest.strip_suffix('>'));
        Ok(Self {
            name: signature.ident.to_string(),
            takes_env,
            params,
            returns: Kind::of(success.unwrap_or(&returns))?,
            fallible: success.is_some(),
        })
    }

    /// Whether callers go through a Java method that does more than call the native one.
    fn has_wrapper(&self) -> bool {
        self.returns.is_handle() || self.params.iter().any(|(_, kind)| kind.is_handle() || kind.is_resume())
    }

    fn native_name(&self) -> String {
        self.name.to_lower_camel_case() + if self.has_wrapper() { "0" } else { "" }
    }

    fn export(&self, module: &Module) -> String {
        let params = list(&self.params, |(name, kind)| format!("p_{name}: {}", kind.jni));
        let arguments = list(&self.params, |(name, _)| format!("FromJava::from_java(_env, p_{name})?"));
        let env = if self.takes_env { "_env, " } else { "" };
        let call = format!("crate::natives::{}::{}({env}{arguments})", module.name, self.name);
        let call = if self.fallible { call } else { format!("Ok({call})") };
        format!(
            "#[unsafe(no_mangle)]\nunsafe extern \"system\" fn Java_dev_ferrogpu_internal_{}_{}\
             (env: *mut JNIEnv, _: jclass, {params}) -> {} {{\n    unsafe {{ boundary(env, |_env| {call}) }}\n}}\n",
            module.class(),
            self.native_name(),
            self.returns.jni,
        )
    }

    fn java(&self) -> String {
        let native_name = self.native_name();
        let native_params = list(&self.params, |(name, kind)| format!("{} {name}", kind.native()));
        let native = format!("static native {} {native_name}({native_params});\n", self.returns.native());
        if !self.has_wrapper() {
            return format!("  public {native}");
        }
        let (resume, given): (Vec<_>, Vec<_>) = self.params.iter().partition(|(_, kind)| kind.is_resume());
        let params = list(&given, |(name, kind)| format!("{} {name}", kind.java));
        let arguments =
            list(&self.params, |(name, kind)| format!("{name}{}", if kind.is_handle() { ".id()" } else { "" }));
        let call = match self.returns.java {
            "void" => format!("{native_name}({arguments}); return"),
            "Handle" => format!("return new Handle({native_name}({arguments}))"),
            _ => format!("return {native_name}({arguments})"),
        };
        // Without the fences, the Cleaner could close a handle between id() and its use.
        let handles = self.params.iter().filter(|(_, kind)| kind.is_handle());
        let fences: String =
            handles.map(|(name, _)| format!(" java.lang.ref.Reference.reachabilityFence({name});")).collect();
        let body = match resume.first() {
            Some((token, _)) => format!(
                "long {token} = Waits.begin();\n    Shortage shortage = null;\n    \
                 try {{ while (true) {{ try {{ {call}; }} \
                 catch (Waits.Suspended e) {{ {token} = Waits.park({token}); }} \
                 catch (dev.ferrogpu.OutOfDeviceMemoryException e) {{ shortage = Shortage.relieve(shortage, e); }} }} }} \
                 finally {{ Waits.end({token}); Shortage.end(shortage);{fences} }}"
            ),
            None => format!("try {{ {call}; }} finally {{{fences} }}"),
        };
        format!(
            "  private {native}  public static {} {}({params}) {{\n    {body}\n  }}\n",
            self.returns.java,
            self.name.to_lower_camel_case(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_declaration_gives_the_export_and_the_java_method() {
        let source = "pub fn is_full(env: &Env, tank: Held<Tank>, at_least: usize) -> Result<bool> {} fn private() {}";
        let module = Module::parse("fuel_tank", source).unwrap();
        assert_eq!(module.functions.len(), 1);
        assert!(module.java().contains("public static boolean isFull(Handle tank, long atLeast)"));
        assert!(module.java().contains("private static native boolean isFull0(long tank, long atLeast);"));
        assert!(module.functions[0].export(&module).contains("Java_dev_ferrogpu_internal_FuelTankNatives_isFull0("));
    }

    #[test]
    fn an_unsafe_function_is_a_native_too() {
        let module = Module::parse("m", "pub unsafe fn peek(address: i64) -> i32 {}").unwrap();
        assert!(module.java().contains("public static native int peek(long address);"));
        assert!(module.functions[0].export(&module).contains("unsafe { boundary("));
    }

    #[test]
    fn an_unknown_type_is_named() {
        let error = Module::parse("m", "pub fn f(x: u128) {}").err().unwrap();
        assert_eq!(format!("{error:#}"), "in fn f: u128 can't cross JNI");
    }
}
