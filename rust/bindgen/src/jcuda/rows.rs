//! Reads the CUDA function table.

use std::path::Path;

use anyhow::{Context, Result};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Ident, Token};

/// The table's folder, below the repository root.
pub const FOLDER: &str = "rust/cuda/src/functions";

pub struct Row {
    pub name: String,
    pub notes: Notes,
    pub params: Vec<Param>,
    pub target: Target,
    /// The CUDA version that brought the driver's function; empty if the target is not one.
    pub since: String,
}

/// What a row's export calls.
pub enum Target {
    /// The driver's function of the row's name.
    Driver,
    /// The function of the row's name in this file of `ferrogpu-jcuda`.
    Function { file: String },
    /// Another of the driver's functions, after the runtime's function `prepare`.
    Renamed { function: String, prepare: &'static str },
}

#[derive(Clone)]
pub struct Param {
    pub name: String,
    pub notes: Notes,
    pub passing: Passing,
    pub form: Form,
    /// The type without its outermost pointer, and without spaces.
    pub base: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Value,
    /// `*const`
    In,
    /// `*mut`
    Out,
}

/// How the target takes a parameter.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// A number, a handle, a struct or a raw pointer.
    Value,
    Reference,
    Slice,
    /// A `Source` or `Destination`.
    Memory,
    /// `Hosts<base>`
    Hosts,
}

/// Attributes by name, each with its argument or "".
#[derive(Clone, Default)]
pub struct Notes(Vec<(String, String)>);

impl Notes {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|note| note.0 == name).map(|note| note.1.as_str())
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// The lines of the doc comment.
    pub fn docs(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|note| note.0 == "doc").map(|note| note.1.trim())
    }

    pub fn with_if(mut self, condition: bool, name: &str, argument: &str) -> Self {
        self.0.extend(condition.then(|| (name.to_owned(), argument.to_owned())));
        self
    }

    fn parse(input: ParseStream, known: &[&str]) -> syn::Result<Self> {
        Self::of(Attribute::parse_outer(input)?, known)
    }

    /// Refuses an attribute that is not `known`.
    pub fn of(attributes: Vec<Attribute>, known: &[&str]) -> syn::Result<Self> {
        let note = |attribute: Attribute| {
            let name = attribute.path().to_token_stream().to_string();
            if !known.contains(&name.as_str()) {
                return Err(syn::Error::new_spanned(attribute, format!("{name} is none of {known:?}")));
            }
            let argument = match attribute.meta {
                syn::Meta::List(list) => list.tokens.to_string(),
                syn::Meta::NameValue(text) => syn::parse2::<syn::LitStr>(text.value.to_token_stream())?.value(),
                syn::Meta::Path(_) => String::new(),
            };
            Ok((name, argument))
        };
        attributes.into_iter().map(note).collect::<syn::Result<_>>().map(Self)
    }
}

impl Parse for Param {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let notes = Notes::parse(
            input,
            &["nullable", "len", "in_out", "selector", "arguments_of", "packed_arguments", "java"],
        )?;
        let name = input.parse::<Ident>()?.to_string();
        input.parse::<Token![:]>()?;
        let (passing, base) = match input.parse()? {
            syn::Type::Ptr(pointer) if pointer.mutability.is_some() => (Passing::Out, *pointer.elem),
            syn::Type::Ptr(pointer) => (Passing::In, *pointer.elem),
            value => (Passing::Value, value),
        };
        Ok(Self { name, notes, passing, form: Form::Value, base: base.to_token_stream().to_string().replace(' ', "") })
    }
}

impl Parse for Row {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let notes = Notes::parse(input, &["internal", "obsolete", "ends_context", "by_hand", "doc"])?;
        let name = input.parse::<Ident>()?.to_string();
        let list;
        syn::parenthesized!(list in input);
        let params = list.parse_terminated(Param::parse, Token![,])?.into_iter().collect();
        // The symbols matter to the loader alone.
        while input.parse::<Option<Token![,]>>()?.is_none() {
            input.step(|cursor| Ok(((), cursor.token_tree().ok_or_else(|| cursor.error("no version"))?.1)))?;
        }
        input.parse::<Ident>()?;
        let since = input.parse::<syn::LitFloat>()?.to_string();
        Ok(Self { name, notes, params, target: Target::Driver, since })
    }
}

pub fn read(root: &Path) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for entry in std::fs::read_dir(root.join(FOLDER))? {
        let path = entry?.path();
        rows.extend(parse(&std::fs::read_to_string(&path)?).with_context(|| format!("in {}", path.display()))?);
    }
    Ok(rows)
}

pub fn parse(source: &str) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for item in syn::parse_file(source)?.items {
        if let syn::Item::Macro(item) = item
            && item.mac.path.is_ident("functions")
        {
            rows.extend(item.mac.parse_body_with(|input: ParseStream| {
                input.parse::<Ident>()?;
                input.parse::<Token![:]>()?;
                input.parse_terminated(Row::parse, Token![;])
            })?);
        }
    }
    Ok(rows)
}
