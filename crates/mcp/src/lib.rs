//! MCP in both directions, over `rmcp`: other servers' tools join the toolbox, and the toolbox is
//! served to other agents. Either way a call passes the same gate as any other.

pub mod client;
pub mod server;

fn implementation() -> rmcp::model::Implementation {
    rmcp::model::Implementation::new("deskhand", env!("CARGO_PKG_VERSION"))
}
