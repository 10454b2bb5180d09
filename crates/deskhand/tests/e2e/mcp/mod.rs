//! MCP as a client, and as a server.

mod awkward;
mod client;
mod commands;
mod compat;
mod embedding;
mod serving;
