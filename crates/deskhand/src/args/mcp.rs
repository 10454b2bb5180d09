//! `deskhand mcp`.

use clap::{Args, Subcommand, ValueEnum};
use deskhand_config::ToolSet;

#[derive(Subcommand)]
pub enum McpCommand {
    /// Start each server, and show its state, tools, resources and prompts
    List {
        /// Only this server
        name: Option<String>,
        /// Print JSON, with descriptions and schemas
        #[arg(long)]
        json: bool,
    },
    /// Print the raw exchange with one server, and name the stage that fails
    Probe {
        /// The server's name
        name: String,
    },
    /// Call one tool of a server
    Call(CallArgs),
    /// Add a server to config.toml
    #[command(after_help = "\
Examples:
  deskhand mcp add io.github.someone/orders
  deskhand mcp add https://mcp.orders.example/mcp --header 'Authorization: Bearer ${TOKEN}'
  deskhand mcp add git -- uvx mcp-server-git
  deskhand mcp add - < pasted.json")]
    Add(AddArgs),
    /// Remove a server from config.toml, and forget its login
    Remove {
        /// The server's name
        name: String,
    },
    /// Look for servers in the MCP Registry
    Search {
        /// Part of a server's name
        #[arg(required = true)]
        words: Vec<String>,
    },
    /// Log in to a remote server in the browser
    Login {
        /// The server's name
        name: String,
    },
    /// Forget the login to a remote server
    Logout {
        /// The server's name
        name: String,
    },
    /// Offer Deskhand's tools to another agent
    Serve(ServeArgs),
    /// Print what to paste into another agent, so that it uses `mcp serve`
    Entry {
        /// The agent that will use Deskhand
        client: Client,
        #[command(flatten)]
        serve: ServeArgs,
    },
}

#[derive(Args)]
pub struct CallArgs {
    /// The server's name
    pub server: String,
    /// A tool's name, as `mcp list` gives it
    pub tool: String,
    /// One JSON object, KEY=VALUE pairs, or - to read the object from standard input
    pub arguments: Vec<String>,
    /// Read the resource at this address instead
    #[arg(long, conflicts_with_all = ["prompt", "arguments"])]
    pub resource: bool,
    /// Get the prompt of this name instead
    #[arg(long)]
    pub prompt: bool,
    /// Print the result as JSON, with its pictures
    #[arg(long)]
    pub json: bool,
    /// With nobody at the terminal, answer a server's form with its defaults
    #[arg(short, long)]
    pub yes: bool,
}

#[derive(Args)]
pub struct AddArgs {
    /// A registry name, a URL, a command in quotes, a JSON block, or - to read that from standard input.
    /// The server's name may come first
    #[arg(num_args = 0..=2, required_unless_present = "command")]
    pub what: Vec<String>,
    /// The command that starts the server
    #[arg(last = true)]
    pub command: Vec<String>,
    /// What to call it
    #[arg(long)]
    pub name: Option<String>,
    /// Use a registry entry's remote address instead of its package
    #[arg(long)]
    pub remote: bool,
    /// A variable for its environment
    #[arg(short, long, value_name = "NAME=VALUE", value_parser = |text: &str| pair(text, '='))]
    pub env: Vec<(String, String)>,
    /// A header for each request
    #[arg(short = 'H', long, value_name = "NAME: VALUE", value_parser = |text: &str| pair(text, ':'))]
    pub header: Vec<(String, String)>,
}

#[derive(Args)]
pub struct ServeArgs {
    /// Serve a page on which you can watch, approve and stop the work
    #[arg(long)]
    pub watch: bool,
    /// Sets (desktop, script, code, automate, mcp), single tools, and script:NAME for a saved script
    /// as a tool of its own [default: desktop,script]
    #[arg(long, value_delimiter = ',', value_name = "LIST")]
    pub tools: Vec<String>,
    /// Listen on this port of 127.0.0.1, behind a token, in place of standard input and output
    #[arg(long, value_name = "PORT")]
    pub http: Option<u16>,
    /// Approve every question; what your rules forbid is still refused
    #[arg(short, long)]
    pub yes: bool,
    /// Serve a private desktop
    #[arg(long)]
    pub offscreen: bool,
}

impl ServeArgs {
    pub fn sets(&self) -> Vec<ToolSet> {
        match self.tools.as_slice() {
            [] => ToolSet::SERVED.into(),
            words => words.iter().map(|word| word.as_str().into()).collect(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Client {
    ClaudeDesktop,
    ClaudeCode,
    Codex,
    Cursor,
    Vscode,
    Jetbrains,
}

fn pair(text: &str, joint: char) -> Result<(String, String), String> {
    let (name, value) = text.split_once(joint).ok_or(format!("it has no `{joint}`"))?;
    Ok((name.trim().into(), value.trim().into()))
}
