//! What the array crate declares for Java, as read from its source.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use heck::{ToLowerCamelCase, ToShoutySnakeCase};
use quote::ToTokens;
use syn::parse::ParseStream;

use super::kinds::Kind;
use super::{FOLDER, TABLE};
use crate::natives::{compact, list};

#[derive(Default)]
pub struct Declarations {
    pub topics: Vec<Named>,
    /// Each has its place here as its number, as each row does.
    pub operations: Vec<Operation>,
    pub rows: Vec<Row>,
    pub records: Vec<Composite>,
    pub enums: Vec<Composite>,
}

/// A name as Rust writes it, with its doc comment on one line.
#[derive(Clone)]
pub struct Named {
    pub name: String,
    pub doc: String,
}

/// A struct with its fields, or an enum with its variants.
#[derive(Clone)]
pub struct Composite {
    pub topic: String,
    pub own: Named,
    pub members: Vec<Named>,
}

/// An element-wise operation of the table. One without a doc comment is no method.
pub struct Row {
    pub method: Named,
    pub arity: usize,
}

pub struct Operation {
    pub topic: String,
    pub function: Named,
    pub java_name: String,
    pub is_hidden: bool,
    pub role: Role,
    /// Those after the array itself.
    pub params: Vec<Param>,
    pub returns: Returns,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A method of an array that makes new ones.
    Method,
    /// A method of `GpuArrays`.
    Function,
    View,
}

pub struct Param {
    pub name: String,
    pub kind: Kind,
    pub is_optional: bool,
    /// What an optional one is when it is left out, as Kotlin writes it, if that is a constant.
    pub default: Option<String>,
}

pub enum Returns {
    One,
    List,
    Record(Composite),
}

pub fn read(root: &Path) -> Result<Declarations> {
    let entries = |folder: &Path| -> Result<Vec<PathBuf>> {
        let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.sort();
        Ok(paths)
    };
    let mut topics = Vec::new();
    for folder in entries(&root.join(FOLDER))?.iter().filter(|path| path.is_dir()) {
        // The topic's own doc comment heads `mod.rs`, so that comes first.
        let mut files = entries(folder)?;
        files.retain(|path| path.is_file());
        files.sort_by_key(|path| !path.ends_with("mod.rs"));
        let sources = files.iter().map(std::fs::read_to_string).collect::<Result<_, _>>()?;
        topics.push((folder.file_name().unwrap_or_default().display().to_string(), sources));
    }
    let rows = parse_rows(&std::fs::read_to_string(root.join(TABLE))?).with_context(|| format!("in {TABLE}"))?;
    Declarations::parse(&topics, rows)
}

pub fn parse_rows(source: &str) -> Result<Vec<Row>> {
    let table = syn::parse_file(source)?.items.into_iter().find_map(|item| match item {
        syn::Item::Macro(item) if item.mac.path.is_ident("operations") => Some(item.mac),
        _ => None,
    });
    let rows = table.context("there is no table")?.parse_body_with(|input: ParseStream| {
        let mut rows = Vec::new();
        while !input.is_empty() {
            let (attributes, _variant) = (input.call(syn::Attribute::parse_outer)?, input.parse::<syn::Ident>()?);
            let (name, arity) = (input.parse::<syn::LitStr>()?.value(), input.parse::<syn::LitInt>()?.base10_parse()?);
            rows.push(Row { method: named(name, &attributes), arity });
            input.parse::<syn::Ident>()?;
            while input.parse::<syn::LitStr>().is_ok() {}
            input.parse::<syn::Token![;]>()?;
        }
        Ok(rows)
    });
    Ok(rows?)
}

impl Declarations {
    /// Each topic comes with the sources of its files.
    pub fn parse(topics: &[(String, Vec<String>)], rows: Vec<Row>) -> Result<Self> {
        let (mut all, mut blocks) = (Self { rows, ..Self::default() }, Vec::new());
        for (topic, sources) in topics {
            let files = sources.iter().map(|source| syn::parse_file(source)).collect::<Result<Vec<_>, _>>();
            let files = files.with_context(|| format!("in {topic}"))?;
            all.topics.push(named(topic, files.first().map_or(&[], |file| &file.attrs)));
            let composite = |own, members| Composite { topic: topic.clone(), own, members };
            for item in files.into_iter().flat_map(|file| file.items) {
                match item {
                    syn::Item::Struct(item @ syn::ItemStruct { vis: syn::Visibility::Public(_), .. }) => {
                        let fields = item.fields.iter().filter_map(|it| Some(named(it.ident.as_ref()?, &it.attrs)));
                        all.records.push(composite(named(&item.ident, &item.attrs), fields.collect()));
                    }
                    syn::Item::Enum(item @ syn::ItemEnum { vis: syn::Visibility::Public(_), .. }) => {
                        let variants = item.variants.iter().map(|it| named(&it.ident, &it.attrs));
                        all.enums.push(composite(named(&item.ident, &item.attrs), variants.collect()));
                    }
                    syn::Item::Impl(block) => blocks.push((topic, block)),
                    _ => {}
                }
            }
        }
        for (topic, block) in blocks {
            let owner = compact(&block.self_ty);
            for item in block.items.iter().filter(|_| ["Graph<'_>", "Arrays<'_>", "Array"].contains(&owner.as_str())) {
                if let syn::ImplItem::Fn(function @ syn::ImplItemFn { vis: syn::Visibility::Public(_), .. }) = item {
                    let operation = all.operation(topic, function, owner == "Array");
                    all.operations.push(operation.with_context(|| format!("in fn {} of {topic}", function.sig.ident))?);
                }
            }
        }
        Ok(all)
    }

    fn operation(&self, topic: &str, function: &syn::ImplItemFn, is_view: bool) -> Result<Operation> {
        let typed = |input: &syn::FnArg| match input {
            syn::FnArg::Typed(input) => Some((compact(&input.pat).replace("r#", ""), compact(&input.ty))),
            syn::FnArg::Receiver(_) => None,
        };
        let mut inputs = function.sig.inputs.iter().filter_map(typed).peekable();
        let role = match inputs.next_if(|(_, rust)| rust == "&Value") {
            _ if is_view => Role::View,
            Some(_) => Role::Method,
            None => Role::Function,
        };
        let params =
            inputs.map(|(name, rust)| self.param(&name, &rust, &function.block)).collect::<Result<Vec<_>>>()?;
        let own = named(&function.sig.ident, &function.attrs);
        if own.doc.is_empty() || !params.is_sorted_by_key(|param| param.is_optional) {
            bail!("an operation needs a doc comment, and its optional parameters must come last");
        }
        let settings: Vec<_> = function.attrs.iter().filter_map(|it| it.parse_args::<syn::Meta>().ok()).collect();
        let setting = |name: &str| settings.iter().find(|setting| setting.path().is_ident(name));
        let alias = setting("alias").and_then(|alias| Some(compact(&alias.require_name_value().ok()?.value)));
        let returns = compact(&function.sig.output);
        let returns = match self.records.iter().find(|record| returns == format!("->Result<{}>", record.own.name)) {
            Some(record) => Returns::Record(record.clone()),
            None if returns.contains("Vec<") => Returns::List,
            None => Returns::One,
        };
        let java_name = alias.map_or_else(|| own.name.to_lower_camel_case(), |alias| alias.replace('"', ""));
        let is_hidden = setting("hidden").is_some();
        Ok(Operation { topic: topic.into(), function: own, java_name, is_hidden, role, params, returns })
    }

    fn param(&self, name: &str, rust: &str, body: &syn::Block) -> Result<Param> {
        let inner = rust.strip_prefix("Option<").and_then(|rest| rest.strip_suffix('>'));
        let own = inner.unwrap_or(rust);
        let of_enum = self.enums.iter().find(|it| it.own.name == own).map(|it| {
            let path = |variant: &Named| format!("ferrogpu_array::operations::{}::{own}::{}", it.topic, variant.name);
            Kind::of_enum(own, &list(&it.members, path))
        });
        let kind = of_enum.or_else(|| Kind::of(own)).with_context(|| format!("{rust} can't cross"))?;
        let default = inner.and_then(|_| default_in(body, name, own));
        Ok(Param { name: name.to_lower_camel_case(), kind, is_optional: inner.is_some(), default })
    }
}

/// The constant in `name.unwrap_or(...)`, if that is all that the body does with the parameter before a `let` gives its
/// name another meaning. `rust` is the type within the `Option`.
fn default_in(body: &syn::Block, name: &str, rust: &str) -> Option<String> {
    let uses = |text: &str| text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| *it == name).count();
    let mut text = String::new();
    for statement in &body.stmts {
        match statement {
            syn::Stmt::Local(local) if uses(&local.pat.to_token_stream().to_string()) > 0 => {
                text += &local.init.as_ref()?.expr.to_token_stream().to_string();
                break;
            }
            _ => text += &format!("{} ", statement.to_token_stream()),
        }
    }
    let call = text.split_once(&format!("{name} . unwrap_or")).filter(|_| uses(&text) == 1)?.1.replace(' ', "");
    let constant = match (call.split_once(')')?.0, rust) {
        ("_default(" | "(&[]", _) if rust.starts_with("&[") => return Some("emptyList()".into()),
        ("_default(", "bool") => "false",
        (call, _) => call.strip_prefix('(')?,
    };
    if let Some(variant) = constant.strip_prefix(&format!("{rust}::")) {
        // `DType` has other names in Java, and a variant with a field is no constant.
        let is_choice = Kind::of(rust).is_none() && variant.chars().all(char::is_alphanumeric);
        return is_choice.then(|| format!("{rust}.{}", variant.to_shouty_snake_case()));
    }
    let is_number = constant.parse::<f64>().is_ok() && constant.ends_with(|it: char| it.is_ascii_digit());
    (is_number || constant.parse::<bool>().is_ok()).then(|| constant.into())
}

fn named(name: impl ToString, attributes: &[syn::Attribute]) -> Named {
    let line = |attribute: &syn::Attribute| match &attribute.meta.require_name_value().ok()?.value {
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => Some(text.value().trim().to_owned()),
        _ => None,
    };
    Named { name: name.to_string(), doc: attributes.iter().filter_map(line).collect::<Vec<_>>().join(" ") }
}
