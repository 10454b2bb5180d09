//! Objects in LibreOffice, whose methods and properties are reached by name.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::connection::{Connection, Method};
use crate::types::INTERFACE;
use crate::{Error, Result, Stream, Value};

const QUERY_INTERFACE: Method = Method { number: 0, takes: &["type"], returns: &["any"] };
const CREATE_BY_NAME: Method = Method { number: 3, takes: &["string"], returns: &[INTERFACE] };
const CREATE_WITH_ARGUMENTS: Method =
    Method { number: 4, takes: &["[]any"], returns: &[INTERFACE] };
const INVOKE: Method =
    Method { number: 4, takes: &["string", "[]any"], returns: &["any", "[]short", "[]any"] };
const SET_VALUE: Method = Method { number: 5, takes: &["string", "any"], returns: &[] };
const GET_VALUE: Method = Method { number: 6, takes: &["string"], returns: &["any"] };

/// A connection to one running LibreOffice.
pub struct Office {
    services: Object,
}

/// What the objects of one connection share.
struct Shared {
    connection: Connection,
    /// The id of the factory that wraps an object so that it can be called by name. It is never released.
    invocations: OnceLock<String>,
}

const INVOCATIONS: &str = "com.sun.star.lang.XSingleServiceFactory";

/// A reference to an object. LibreOffice keeps the object until every clone has been dropped.
#[derive(Clone)]
pub struct Object(Arc<Reference>);

struct Reference {
    shared: Arc<Shared>,
    id: String,
    interface: String,
    invocation: OnceLock<Object>,
}

impl Drop for Reference {
    fn drop(&mut self) {
        if self.shared.invocations.get() != Some(&self.id) {
            self.shared.connection.release(&self.id, &self.interface);
        }
    }
}

impl Shared {
    fn call(self: &Arc<Self>, on: (&str, &str), method: &Method, with: &[Value]) -> Result<Value> {
        self.connection.call(on, method, with, &|id, interface| {
            let (shared, invocation) = (self.clone(), OnceLock::new());
            Value::Object(Object(Arc::new(Reference { shared, id, interface, invocation })))
        })
    }
}

impl Office {
    /// Starts talking over a stream that LibreOffice has accepted.
    pub fn over(stream: impl Stream + 'static) -> Result<Self> {
        let connection = Connection::open(Box::new(stream))?;
        let shared = Arc::new(Shared { connection, invocations: OnceLock::new() });
        let root = ("StarOffice.ServiceManager", INTERFACE);
        let manager = shared.call(root, &QUERY_INTERFACE, &[INTERFACE.into()])?.object()?;
        let office = Self { services: manager.cast("com.sun.star.lang.XMultiServiceFactory")? };
        let factory = office.create("com.sun.star.script.Invocation")?.cast(INVOCATIONS)?;
        shared.invocations.get_or_init(|| factory.id().into());
        Ok(office)
    }

    /// Creates a service, such as `com.sun.star.frame.Desktop`.
    pub fn create(&self, service: &str) -> Result<Object> {
        self.services.send(&CREATE_BY_NAME, &[service.into()])?.object()
    }

    /// Whether calls can still be made.
    pub fn is_open(&self) -> bool {
        self.services.0.shared.connection.is_open()
    }

    /// Tells LibreOffice which objects have been dropped. Call it after each piece of work.
    pub fn release_dropped(&self) -> Result<()> {
        self.services.0.shared.connection.send_releases()
    }
}

impl Object {
    /// An id that is the same for all references to one object, for as long as any of them lives.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    pub(crate) fn interface(&self) -> &str {
        &self.0.interface
    }

    /// Calls a method.
    pub fn call<const N: usize>(&self, method: &str, arguments: [Value; N]) -> Result<Value> {
        self.invocation()?.send(&INVOKE, &[method.into(), Value::List(arguments.into())])
    }

    /// Reads a property. A pair of methods such as `getText` and `setText` counts as one.
    pub fn get(&self, property: &str) -> Result<Value> {
        self.invocation()?.send(&GET_VALUE, &[property.into()])
    }

    /// Reads several properties in one call. Their names must be in alphabetical order.
    pub fn get_all<'a>(&self, properties: impl IntoIterator<Item = &'a str>) -> Result<Vec<Value>> {
        let names = Value::List(properties.into_iter().map(Value::from).collect());
        self.call("getPropertyValues", [names])?.list()
    }

    /// Reads a property that holds an object.
    pub fn child(&self, property: &str) -> Result<Self> {
        self.get(property)?.object()
    }

    /// Writes a property.
    pub fn set(&self, property: &str, value: impl Into<Value>) -> Result<()> {
        self.invocation()?.send(&SET_VALUE, &[property.into(), value.into()]).map(drop)
    }

    /// Whether the object is of this service, such as `com.sun.star.text.TextTable`.
    pub fn is(&self, service: &str) -> Result<bool> {
        self.call("supportsService", [service.into()])?.bool()
    }

    /// The element of an indexed container at `index`.
    pub fn at(&self, index: i32) -> Result<Self> {
        self.call("getByIndex", [index.into()])?.object()
    }

    /// The elements of an indexed container.
    pub fn items(&self) -> Result<Vec<Self>> {
        (0..self.call("getCount", [])?.int()?).map(|index| self.at(index)).collect()
    }

    /// The elements of a container that enumerates them, each fetched as it is needed.
    pub fn enumerate(&self) -> Result<impl Iterator<Item = Result<Self>> + use<>> {
        let elements = self.call("createEnumeration", [])?.object()?;
        let next = move || match elements.call("nextElement", []) {
            Err(Error::Exception { name, .. }) if name == "NoSuchElementException" => Ok(None),
            element => element?.object().map(Some),
        };
        Ok(std::iter::from_fn(move || next().transpose()))
    }

    fn send(&self, method: &Method, arguments: &[Value]) -> Result<Value> {
        self.0.shared.call((self.id(), self.interface()), method, arguments)
    }

    fn cast(&self, interface: &str) -> Result<Self> {
        self.send(&QUERY_INTERFACE, &[interface.into()])?.object()
    }

    fn invocation(&self) -> Result<&Self> {
        if let Some(known) = self.0.invocation.get() {
            return Ok(known);
        }
        let shared = &self.0.shared;
        let factory = (shared.invocations.get().map_or("", String::as_str), INVOCATIONS);
        let wrapper =
            shared.call(factory, &CREATE_WITH_ARGUMENTS, &[Value::List(vec![self.into()])]);
        let wrapper = wrapper?.object()?.cast("com.sun.star.script.XInvocation")?;
        Ok(self.0.invocation.get_or_init(|| wrapper))
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.interface(), self.id())
    }
}
