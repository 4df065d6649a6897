//! The WIT types that have a form in JSON, of bounded size and depth.

use wasmtime::component::types::{ComponentFunc, Type};

use super::docs::TypeDocs;

/// Everything that walks a value recurses this deep, on a stack that it shares with the guest.
const MAX_DEPTH: usize = 24;
/// Types refer to each other, so a small file can describe a huge one.
const MAX_PARTS: usize = 4096;

/// Why a function is no tool. It completes "it …".
pub type Unmapped = &'static str;

#[derive(Debug)]
pub enum Shape {
    Bool,
    Integer(Integer),
    F32,
    F64,
    Char,
    String,
    List(Box<Shape>),
    Tuple(Vec<Shape>),
    Record(Vec<Member<Shape>>),
    Variant(Vec<Member<Option<Shape>>>),
    Enum(Vec<Member<()>>),
    Flags(Vec<Member<()>>),
    Option(Box<Shape>),
    Result(Option<Box<Shape>>, Option<Box<Shape>>),
}

#[derive(Clone, Copy, Debug)]
pub enum Integer {
    U8,
    U16,
    U32,
    U64,
    S8,
    S16,
    S32,
    S64,
}

impl Integer {
    pub fn range(self) -> (i64, u64) {
        match self {
            Self::U8 => (0, u8::MAX.into()),
            Self::U16 => (0, u16::MAX.into()),
            Self::U32 => (0, u32::MAX.into()),
            Self::U64 => (0, u64::MAX),
            Self::S8 => (i8::MIN.into(), i8::MAX as u64),
            Self::S16 => (i16::MIN.into(), i16::MAX as u64),
            Self::S32 => (i32::MIN.into(), i32::MAX as u64),
            Self::S64 => (i64::MIN, i64::MAX as u64),
        }
    }
}

/// A field, case or flag.
#[derive(Debug)]
pub struct Member<T> {
    pub name: String,
    pub docs: Option<String>,
    pub shape: T,
}

/// A function's parameters as a record, and its result.
pub fn of_function(function: &ComponentFunc, docs: &TypeDocs<'_>) -> Result<(Shape, Option<Shape>), Unmapped> {
    if function.async_() {
        return Err("is async, which takes WASI 0.3");
    }
    let mut mapper = Mapper { docs, parts: 0 };
    let parameters =
        function.params().map(|(name, ty)| Ok(Member { name: name.into(), docs: None, shape: mapper.map(&ty, 1)? }));
    let parameters = Shape::Record(parameters.collect::<Result<_, Unmapped>>()?);
    Ok((parameters, function.results().next().map(|ty| mapper.map(&ty, 1)).transpose()?))
}

struct Mapper<'a> {
    docs: &'a TypeDocs<'a>,
    parts: usize,
}

impl Mapper<'_> {
    fn map(&mut self, ty: &Type, depth: usize) -> Result<Shape, Unmapped> {
        self.parts += 1;
        if depth > MAX_DEPTH || self.parts > MAX_PARTS {
            return Err("has types that are too large or too deeply nested");
        }
        let docs = self.docs.members_of(ty);
        let mut inner = |ty: Type| self.map(&ty, depth + 1);
        Ok(match ty {
            Type::Bool => Shape::Bool,
            Type::U8 => Shape::Integer(Integer::U8),
            Type::U16 => Shape::Integer(Integer::U16),
            Type::U32 => Shape::Integer(Integer::U32),
            Type::U64 => Shape::Integer(Integer::U64),
            Type::S8 => Shape::Integer(Integer::S8),
            Type::S16 => Shape::Integer(Integer::S16),
            Type::S32 => Shape::Integer(Integer::S32),
            Type::S64 => Shape::Integer(Integer::S64),
            Type::Float32 => Shape::F32,
            Type::Float64 => Shape::F64,
            Type::Char => Shape::Char,
            Type::String => Shape::String,
            Type::List(list) => Shape::List(inner(list.ty())?.into()),
            Type::Option(option) => Shape::Option(inner(option.ty())?.into()),
            Type::Tuple(tuple) => Shape::Tuple(tuple.types().map(inner).collect::<Result<_, Unmapped>>()?),
            Type::Record(record) => {
                let fields = record.fields().map(|field| Ok(docs.member(field.name, inner(field.ty)?)));
                Shape::Record(fields.collect::<Result<_, Unmapped>>()?)
            }
            Type::Variant(variant) => {
                let cases =
                    variant.cases().map(|case| Ok(docs.member(case.name, case.ty.map(&mut inner).transpose()?)));
                Shape::Variant(cases.collect::<Result<_, Unmapped>>()?)
            }
            Type::Enum(cases) => Shape::Enum(cases.names().map(|name| docs.member(name, ())).collect()),
            Type::Flags(flags) => Shape::Flags(flags.names().map(|name| docs.member(name, ())).collect()),
            Type::Result(result) => {
                let [ok, err] = [result.ok(), result.err()].map(|ty| ty.map(|ty| inner(ty).map(Box::new)).transpose());
                Shape::Result(ok?, err?)
            }
            Type::Own(_) | Type::Borrow(_) => return Err(RESOURCE),
            Type::Stream(_) | Type::Future(_) | Type::ErrorContext => {
                return Err("uses a stream, future or error context, which take WASI 0.3");
            }
            Type::Map(_) | Type::FixedLengthList(_) => {
                return Err("uses a map or a list of fixed length, which WASI 0.2 does not have");
            }
        })
    }
}

pub const RESOURCE: &str = "uses a resource, which cannot outlive a call's fresh instance";
