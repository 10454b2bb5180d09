//! A client for UNO, the object model of a running LibreOffice.
//!
//! It speaks the UNO Remote Protocol itself, so it needs neither Python nor Java. Methods and properties are
//! reached by name, through LibreOffice's own `Invocation` service, so no interface has to be described here.
//! Only structs do, since the protocol sends their fields without names: see `types.rs`.
//!
//! Every call blocks until LibreOffice has answered.

mod connection;
mod decode;
mod encode;
mod object;
#[cfg(target_os = "linux")]
mod pipe;
mod types;
mod value;

use std::io::{Read, Write};

pub use object::{Object, Office};
#[cfg(target_os = "linux")]
pub use pipe::connect;

/// Connects to the LibreOffice that runs as the process `pid`. Only Linux can do that so far.
#[cfg(not(target_os = "linux"))]
pub fn connect(_pid: u32) -> Result<Office> {
    Err(Error::Io(std::io::ErrorKind::Unsupported.into()))
}

/// An argument or a result.
#[derive(Debug, Clone)]
pub enum Value {
    /// Nothing, or a null reference.
    Void,
    /// A boolean.
    Bool(bool),
    /// An integer of any width, or an enum's member.
    Int(i64),
    /// A floating-point number.
    Number(f64),
    /// A string, or the name of a type.
    Text(String),
    /// A sequence.
    List(Vec<Value>),
    /// A struct's type, and its fields in order.
    Struct(&'static str, Vec<Value>),
    /// An object in LibreOffice.
    Object(Object),
}

/// A byte stream to LibreOffice.
pub trait Stream: Read + Write + Send {}

impl<T: Read + Write + Send> Stream for T {}

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// LibreOffice has gone, or did not answer in time. The connection is of no more use.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// An answer could not be decoded. The connection is of no more use.
    #[error("LibreOffice sent {0}")]
    Protocol(String),
    /// The call raised an exception.
    #[error("LibreOffice raised {name}: {message}")]
    Exception {
        /// The exception's type, without its module.
        name: String,
        /// The exception's message, which is often empty.
        message: String,
    },
    /// The answer was of another type than the caller expected.
    #[error("LibreOffice gave no {0}")]
    Type(&'static str),
}

/// The result of a call.
pub type Result<T, E = Error> = std::result::Result<T, E>;
