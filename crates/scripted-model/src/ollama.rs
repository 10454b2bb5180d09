//! The lists of models, and as much of Ollama as decides a model's context.

use serde_json::{Value, json};

/// The one model that has Ollama's small context once it is loaded.
const CRAMPED: &str = "cramped:latest";

#[derive(Default)]
pub(crate) struct Ollama {
    added: Vec<Value>,
    is_loaded: bool,
}

impl Ollama {
    pub(crate) fn answer(&mut self, path: &str, body: &Value) -> Option<Value> {
        Some(match path {
            "/v1/models" => json!({"data": [{"id": "large"}, {"id": "scripted"}]}),
            "/api/tags" => {
                json!({"models": ([&[json!({"name": "scripted"})], &*self.added].concat())})
            }
            "/api/ps" => {
                json!({"models": Vec::from_iter(self.is_loaded.then(|| json!({"name": CRAMPED, "context_length": 4096})))})
            }
            "/api/generate" => {
                self.is_loaded = body["model"] == CRAMPED;
                json!({"done": true})
            }
            "/api/create" => {
                self.added.push(json!({"name": body["model"]}));
                json!({"status": "success"})
            }
            _ => return None,
        })
    }
}
