//! Conversions for the kinds of value that cross JNI. `kinds.rs` in the generator lists them.

use std::ffi::CStr;
use std::ptr::null_mut;

use ferrogpu_device::{Error, Result};
use jni::sys::{jlong, jobject, jsize, jvalue};
use smallvec::{Array, SmallVec};

use crate::env::{Env, jni};

pub trait FromJava: Sized {
    type Raw;

    /// # Safety
    /// A reference must be null, or live and of the Java type that the generator gives this kind.
    unsafe fn from_java(env: &Env, raw: Self::Raw) -> Result<Self>;
}

pub trait IntoJava {
    type Raw;
    /// What an export returns beside an exception.
    const IGNORED: Self::Raw;

    fn into_java(self, env: &Env) -> Result<Self::Raw>;
}

/// A local reference, never null.
#[derive(Clone, Copy)]
pub struct Object(pub jobject);

/// A `long[]` that a hot call reads without allocating.
pub struct Longs(Object);

/// A tree of results, for calls whose speed doesn't matter. Java sees `null`, `Boolean`, `Long`, `String`,
/// `byte[]`, `long[]` and `Object[]`.
pub enum Value {
    Null,
    Bool(bool),
    Long(i64),
    Text(String),
    Bytes(Vec<u8>),
    Longs(Vec<i64>),
    List(Vec<Value>),
}

macro_rules! unchanged {
    ($($type:ty = $ignored:expr),*) => {$(
        impl FromJava for $type {
            type Raw = Self;
            unsafe fn from_java(_: &Env, raw: Self) -> Result<Self> {
                Ok(raw)
            }
        }

        impl IntoJava for $type {
            type Raw = Self;
            const IGNORED: Self = $ignored;
            fn into_java(self, _: &Env) -> Result<Self> {
                Ok(self)
            }
        }
    )*};
}
unchanged!(() = (), bool = false, i32 = 0, i64 = 0, f32 = 0.0, f64 = 0.0);

/// Implements `IntoJava` for types that become references.
macro_rules! into_reference {
    ($($type:ty => |$value:ident, $env:ident| $body:expr;)*) => {$(
        impl IntoJava for $type {
            type Raw = jobject;
            const IGNORED: jobject = null_mut();
            fn into_java(self, $env: &Env) -> Result<jobject> {
                let $value = self;
                $body
            }
        }
    )*};
}

into_reference! {
    Object => |object, _env| Ok(object.0);
    &str => |text, env| {
        let units: Vec<u16> = text.encode_utf16().collect();
        let length = length(units.len())?;
        // SAFETY: the length is the vector's.
        env.made(unsafe { jni!(env, NewString, units.as_ptr(), length) })
    };
    String => |text, env| text.as_str().into_java(env);
    Option<String> => |text, env| text.map_or(Ok(null_mut()), |text| text.into_java(env));
    Vec<String> => |texts, env| object_array(env, c"java/lang/String", texts);
    Vec<Value> => |values, env| object_array(env, c"java/lang/Object", values);
    Value => |value, env| match value {
        Value::Null => Ok(null_mut()),
        Value::Bool(z) => boxed(env, c"java/lang/Boolean", c"(Z)Ljava/lang/Boolean;", jvalue { z }),
        Value::Long(j) => boxed(env, c"java/lang/Long", c"(J)Ljava/lang/Long;", jvalue { j }),
        Value::Text(text) => text.into_java(env),
        Value::Bytes(bytes) => bytes.into_java(env),
        Value::Longs(longs) => longs.into_java(env),
        Value::List(values) => values.into_java(env),
    };
}

macro_rules! primitive_array {
    ($type:ty, $new:ident, $get:ident, $set:ident) => {
        impl FromJava for Vec<$type> {
            type Raw = jobject;
            unsafe fn from_java(env: &Env, raw: jobject) -> Result<Self> {
                // SAFETY: the array has this element type, and the vector has its length.
                unsafe {
                    let length = jni!(env, GetArrayLength, Object::from_java(env, raw)?.0);
                    let mut values = vec![0; length as usize];
                    jni!(env, $get, raw, 0, length, values.as_mut_ptr().cast());
                    env.check().map(|()| values)
                }
            }
        }

        into_reference! {
            Vec<$type> => |values, env| {
                let length = length(values.len())?;
                // SAFETY: the new array has the vector's length.
                unsafe {
                    let array = env.made(jni!(env, $new, length))?;
                    jni!(env, $set, array, 0, length, values.as_ptr().cast());
                    env.check().map(|()| array)
                }
            };
        }
    };
}
primitive_array!(u8, NewByteArray, GetByteArrayRegion, SetByteArrayRegion);
primitive_array!(i64, NewLongArray, GetLongArrayRegion, SetLongArrayRegion);

impl FromJava for usize {
    type Raw = jlong;
    #[inline]
    unsafe fn from_java(_: &Env, raw: jlong) -> Result<Self> {
        Self::try_from(raw).map_err(|_| Error::argument(format!("a size or offset is negative: {raw}")))
    }
}

impl IntoJava for usize {
    type Raw = jlong;
    const IGNORED: jlong = 0;
    fn into_java(self, _: &Env) -> Result<jlong> {
        Ok(self as jlong)
    }
}

impl FromJava for Object {
    type Raw = jobject;
    #[inline]
    unsafe fn from_java(_: &Env, raw: jobject) -> Result<Self> {
        if raw.is_null() { Err(Error::argument("an argument is null")) } else { Ok(Self(raw)) }
    }
}

impl FromJava for Longs {
    type Raw = jobject;
    #[inline]
    unsafe fn from_java(env: &Env, raw: jobject) -> Result<Self> {
        // SAFETY: `raw` is a live local reference of this call.
        unsafe { Object::from_java(env, raw) }.map(Self)
    }
}

impl Longs {
    /// Replaces the contents of `values` with the first `count` elements.
    #[inline]
    pub fn read<A: Array<Item = i64>>(&self, env: &Env, count: i32, values: &mut SmallVec<A>) -> Result<()> {
        values.clear();
        values.reserve(count.max(0) as usize);
        // SAFETY: the vector has room, and the JVM either fills that much or raises an exception.
        unsafe {
            jni!(env, GetLongArrayRegion, self.0.0, 0, count, values.as_mut_ptr());
            env.check().map(|()| values.set_len(count.max(0) as usize))
        }
    }
}

impl FromJava for String {
    type Raw = jobject;
    unsafe fn from_java(env: &Env, raw: jobject) -> Result<Self> {
        // SAFETY: the reference is a string, and the vector has its length.
        unsafe {
            let length = jni!(env, GetStringLength, Object::from_java(env, raw)?.0);
            let mut units = vec![0; length as usize];
            jni!(env, GetStringRegion, raw, 0, length, units.as_mut_ptr());
            env.check().map(|()| Self::from_utf16_lossy(&units))
        }
    }
}

impl FromJava for Option<String> {
    type Raw = jobject;
    unsafe fn from_java(env: &Env, raw: jobject) -> Result<Self> {
        // SAFETY: `raw` is a live local reference to a string.
        (!raw.is_null()).then(|| unsafe { String::from_java(env, raw) }).transpose()
    }
}

impl FromJava for Vec<String> {
    type Raw = jobject;
    unsafe fn from_java(env: &Env, raw: jobject) -> Result<Self> {
        // SAFETY: the reference is a String[], and each index lies within it.
        unsafe {
            (0..jni!(env, GetArrayLength, Object::from_java(env, raw)?.0))
                .map(|index| {
                    let element = jni!(env, GetObjectArrayElement, raw, index);
                    let text = String::from_java(env, element);
                    jni!(env, DeleteLocalRef, element);
                    text
                })
                .collect()
        }
    }
}

fn length(length: usize) -> Result<jsize> {
    jsize::try_from(length).map_err(|_| Error::argument(format!("{length} elements don't fit a Java array")))
}

fn boxed(env: &Env, class: &CStr, signature: &CStr, value: jvalue) -> Result<jobject> {
    let (class, method) = env.static_method(class, c"valueOf", signature)?;
    // SAFETY: the value has the type that the signature names.
    let object = unsafe { jni!(env, CallStaticObjectMethodA, class, method, &value) };
    env.check().map(|()| object)
}

fn object_array(env: &Env, class: &CStr, items: Vec<impl IntoJava<Raw = jobject>>) -> Result<jobject> {
    let (length, class) = (length(items.len())?, env.class(class)?);
    // SAFETY: the class was just found.
    let array = env.made(unsafe { jni!(env, NewObjectArray, length, class, null_mut()) })?;
    for (index, item) in (0..).zip(items) {
        env.frame(|| {
            let element = item.into_java(env)?;
            // SAFETY: the index lies within the array, and the element has its class.
            unsafe { jni!(env, SetObjectArrayElement, array, index, element) };
            env.check().map(|()| null_mut())
        })?;
    }
    Ok(array)
}
