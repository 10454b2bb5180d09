//! MCP in both directions, over `rmcp`: other servers' tools join the toolbox, and the toolbox is
//! served to other agents. Either way a call passes the same gate as any other.

mod client;
mod remote_tool;
mod schema;
mod server;

pub use client::{Server, StdioCommand};
pub use server::serve_stdio;

fn implementation() -> rmcp::model::Implementation {
    rmcp::model::Implementation::new("deskhand", env!("CARGO_PKG_VERSION"))
}
