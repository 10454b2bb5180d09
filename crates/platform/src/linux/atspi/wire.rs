//! Writes D-Bus calls and reads their replies.
//!
//! zbus handles a message's header through serde, and one read takes thousands of calls. So the few fields
//! that a call needs are handled here, and only the body goes through serde.

use serde::Serialize;
use serde::de::DeserializeOwned;
use zbus::zvariant::serialized::{Context, Data};
use zbus::zvariant::{self, DynamicType, Endian, Signature, Type};

use crate::{Error, Result};

/// The length of the part of a header that gives the length of the rest.
pub(super) const FIXED_HEADER: usize = 16;
/// The protocol's own limit.
const MAX_MESSAGE_BYTES: usize = 128 << 20;

const METHOD_CALL: u8 = 1;
const METHOD_RETURN: u8 = 2;
const ERROR: u8 = 3;
const VERSION: u8 = 1;

const PATH: u8 = 1;
const INTERFACE: u8 = 2;
const MEMBER: u8 = 3;
const ERROR_NAME: u8 = 4;
const REPLY_SERIAL: u8 = 5;
const DESTINATION: u8 = 6;
const SIGNATURE: u8 = 8;

/// A method of one object.
#[derive(Clone, Copy)]
pub(super) struct Method<'a> {
    pub destination: &'a str,
    pub path: &'a str,
    pub interface: &'a str,
    pub name: &'a str,
}

impl Method<'_> {
    /// The message that calls this method.
    pub(super) fn encode(
        self,
        serial: u32,
        arguments: &(impl Serialize + DynamicType),
    ) -> Result<Vec<u8>> {
        match arguments.signature() {
            Signature::Unit => self.with_body(serial, "", &[]),
            signature => {
                let body = zvariant::to_bytes(Context::new_dbus(Endian::Little, 0), arguments);
                let body = body.map_err(zbus::Error::from)?;
                self.with_body(serial, &signature.to_string_no_parens(), &body)
            }
        }
    }

    fn with_body(self, serial: u32, signature: &str, body: &[u8]) -> Result<Vec<u8>> {
        // A peer closes the connection on a malformed path, and a stored handle may hold anything.
        zvariant::ObjectPath::try_from(self.path).map_err(|_| Error::Gone)?;
        let mut message = Vec::with_capacity(256 + body.len());
        message.extend([b'l', METHOD_CALL, 0, VERSION]);
        for number in [body.len() as u32, serial, 0] {
            message.extend(number.to_le_bytes());
        }
        let fields = [
            (PATH, b'o', self.path),
            (INTERFACE, b's', self.interface),
            (MEMBER, b's', self.name),
            (DESTINATION, b's', self.destination),
            (SIGNATURE, b'g', signature),
        ];
        for (code, kind, text) in fields.into_iter().filter(|(.., text)| !text.is_empty()) {
            message.resize(message.len().next_multiple_of(8), 0);
            message.extend([code, 1, kind, 0]);
            match kind {
                b'g' => message.push(text.len() as u8),
                _ => message.extend((text.len() as u32).to_le_bytes()),
            }
            message.extend_from_slice(text.as_bytes());
            message.push(0);
        }
        let fields_length = (message.len() - FIXED_HEADER) as u32;
        message[FIXED_HEADER - 4..FIXED_HEADER].copy_from_slice(&fields_length.to_le_bytes());
        message.resize(message.len().next_multiple_of(8), 0);
        message.extend_from_slice(body);
        Ok(message)
    }
}

/// An app's answer to one call.
pub(super) struct Reply {
    /// The serial number of the call.
    pub serial: u32,
    error: Option<Error>,
    signature: String,
    endian: Endian,
    body: Vec<u8>,
}

impl Reply {
    /// Returns `None` for a message that is malformed or is no reply.
    pub(super) fn parse(mut message: Vec<u8>) -> Option<Self> {
        if !matches!(*message.get(1)?, METHOD_RETURN | ERROR) {
            return None;
        }
        let text = |start: usize, length: usize| {
            str::from_utf8(message.get(start..start.checked_add(length)?)?).ok()
        };
        let (mut serial, mut error, mut signature) = (None, None, "");
        let (mut at, end) = (FIXED_HEADER, fields_end(&message)?);
        while at < end {
            let &[code, 1, kind, 0, first] = message.get(at..at + 5)? else { return None };
            at += match kind {
                b'u' => {
                    serial =
                        number_at(&message, at + 4).filter(|_| code == REPLY_SERIAL).or(serial);
                    8
                }
                b'g' if code == SIGNATURE => {
                    signature = text(at + 5, first.into()).filter(|text| text.is_ascii())?;
                    6 + signature.len()
                }
                b's' | b'o' => {
                    let name = text(at + 8, number_at(&message, at + 4)? as usize)?;
                    error = (code == ERROR_NAME).then(|| error_named(name)).or(error);
                    9 + name.len()
                }
                _ => return None,
            };
            at = at.next_multiple_of(8);
        }
        let (serial, signature, endian) = (serial?, signature.into(), endian_of(&message)?);
        message.drain(..at.min(message.len()));
        Some(Self { serial, error, signature, endian, body: message })
    }

    pub(super) fn decode<T: DeserializeOwned + Type>(self) -> Result<T> {
        if let Some(error) = self.error {
            return Err(error);
        }
        if *T::SIGNATURE != self.signature.as_str() {
            let (found, wanted) = (self.signature, T::SIGNATURE.to_string());
            return Err(zbus::Error::Failure(format!("{found} in place of {wanted}")).into());
        }
        let body = Data::new(self.body, Context::new_dbus(self.endian, 0));
        Ok(body.deserialize().map_err(zbus::Error::from)?.0)
    }
}

/// What an error reply of this name means.
pub(super) fn error_named(name: &str) -> Error {
    match name.rsplit('.').next() {
        Some("UnknownObject" | "ServiceUnknown" | "NameHasNoOwner" | "NoReply") => Error::Gone,
        _ => Error::Unsupported,
    }
}

/// The length of the whole message that starts with `header`, if the protocol allows it.
pub(super) fn message_length(header: &[u8; FIXED_HEADER]) -> Option<usize> {
    let length =
        fields_end(header)?.next_multiple_of(8).checked_add(number_at(header, 4)? as usize);
    length.filter(|&length| length <= MAX_MESSAGE_BYTES)
}

fn fields_end(message: &[u8]) -> Option<usize> {
    let length = number_at(message, FIXED_HEADER - 4)? as usize;
    (length <= MAX_MESSAGE_BYTES).then(|| FIXED_HEADER + length)
}

fn endian_of(message: &[u8]) -> Option<Endian> {
    match message.first()? {
        b'l' => Some(Endian::Little),
        b'B' => Some(Endian::Big),
        _ => None,
    }
}

fn number_at(message: &[u8], at: usize) -> Option<u32> {
    Some(endian_of(message)?.read_u32(message.get(at..at + 4)?))
}

#[cfg(test)]
mod tests {
    use zbus::Message;

    use super::*;

    fn call() -> Message {
        Message::method_call("/a", "Get").unwrap().sender(":1.7").unwrap().build(&()).unwrap()
    }

    fn reply(endian: Endian) -> (u32, Vec<u8>) {
        let call = call();
        let reply = Message::method_return(&call.header()).unwrap().endian(endian);
        let bytes = reply.build(&("订单", -3, vec![1_u32, 2])).unwrap().data().to_vec();
        (call.primary_header().serial_num().get(), bytes)
    }

    #[test]
    fn a_reply_is_read_in_either_byte_order() {
        for endian in [Endian::Little, Endian::Big] {
            let (serial, bytes) = reply(endian);
            assert_eq!(message_length(bytes.first_chunk().unwrap()), Some(bytes.len()));
            let reply = Reply::parse(bytes.clone()).unwrap();
            assert_eq!(reply.serial, serial);
            assert_eq!(reply.decode(), Ok((String::from("订单"), -3, vec![1_u32, 2])));
            assert!(matches!(Reply::parse(bytes).unwrap().decode::<u32>(), Err(Error::Failed(_))));
        }
    }

    #[test]
    fn an_error_is_known_by_its_name() {
        let name = "org.freedesktop.DBus.Error.UnknownObject";
        let error = Message::error(&call().header(), name).unwrap().build(&"no").unwrap();
        assert_eq!(
            Reply::parse(error.data().to_vec()).unwrap().decode::<String>(),
            Err(Error::Gone)
        );
        assert!(Reply::parse(call().data().to_vec()).is_none());
    }

    #[test]
    fn a_damaged_reply_is_never_taken_for_more_than_it_holds() {
        let (_, whole) = reply(Endian::Little);
        let decode = |bytes| Reply::parse(bytes)?.decode::<(String, i32, Vec<u32>)>().ok();
        for at in 0..whole.len() {
            assert_eq!(decode(whole[..at].to_vec()), None);
            for byte in [0, 1, b'(', b'g', b's', 0x7f, 0xff] {
                let mut bytes = whole.clone();
                bytes[at] = byte;
                assert!(decode(bytes).is_none_or(|(text, ..)| text.len() < whole.len()));
            }
        }
    }
}
