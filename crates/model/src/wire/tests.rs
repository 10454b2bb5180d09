//! The ways in which real services differ. Whole conversations are tested end to end.

use serde_json::json;

use super::*;
use crate::{ToolResult, Usage};

fn endpoint(api: Api) -> Endpoint {
    Endpoint {
        api,
        base_url: "http://localhost".parse().unwrap(),
        api_key: None,
        model: "m".into(),
        vision: true,
        max_tokens: None,
        effort: None,
        thinking_budget: None,
        anthropic_version: String::new(),
        headers: Default::default(),
        body: Map::new(),
        omit: Vec::new(),
        max_retries: None,
        stall_timeout: Default::default(),
        tool_calls: crate::ToolCalls::Native,
        tool_calls_cache: None,
        prompted_instructions: None,
        context_tokens: None,
        price: None,
    }
}

fn decode(api: Api, events: &[Value]) -> Result<Reply, ModelError> {
    let mut decoder = Decoder::new(&endpoint(api));
    for event in events {
        let _ = decoder.feed(&event.to_string(), &mut |_| {})?;
    }
    decoder.finish()
}

fn chat(deltas: &[Value]) -> Reply {
    let mut chunks: Vec<_> =
        deltas.iter().map(|delta| json!({"choices": [{"delta": delta}]})).collect();
    chunks.push(json!({"choices": [{"delta": {}, "finish_reason": "stop"}]}));
    decode(Api::Chat, &chunks).unwrap()
}

fn body_of(endpoint: &Endpoint, tools: &[ToolDef], messages: &History, is_prompted: bool) -> Value {
    let (api, model) = (endpoint.api, endpoint.model.clone());
    let dialect = Dialect { api, model, is_prompted, wants_reasoning: None };
    let body = encode(endpoint, Request { system: "", tools, messages }, &dialect, "key");
    serde_json::from_slice(&body).unwrap()
}

fn replay(api: Api, replies: &[Reply]) -> Value {
    let messages: Vec<_> = replies.iter().cloned().map(Message::Assistant).collect();
    body_of(&endpoint(api), &[], &messages.into(), false)
}

fn calls(reply: &Reply) -> Vec<(&str, &str)> {
    reply.calls.iter().map(|call| (call.name.as_str(), call.arguments.as_str())).collect()
}

#[test]
fn every_form_of_address_reaches_the_same_path() {
    for (api, base, path) in [
        (Api::Chat, "http://h", "/v1/chat/completions"),
        (Api::Chat, "http://h/v1/chat/completions", "/v1/chat/completions"),
        (Api::Chat, "http://h/v1beta/openai/", "/v1beta/openai/chat/completions"),
        (Api::Messages, "http://h/anthropic", "/anthropic/v1/messages"),
        (Api::Messages, "http://h/v1/", "/v1/messages"),
    ] {
        assert_eq!(
            Endpoint { base_url: base.parse().unwrap(), ..endpoint(api) }.url().path(),
            path
        );
    }
}

#[test]
fn chat_calls_are_told_apart_with_or_without_index_and_id() {
    let call = |fields: Value| json!({"tool_calls": [fields]});
    let interleaved = chat(&[
        call(json!({"index": 0, "id": "x", "function": {"name": "a", "arguments": "{\"n\""}})),
        call(json!({"index": 1, "id": "y", "function": {"name": "b", "arguments": "{"}})),
        call(json!({"index": 0, "id": "", "function": {"arguments": ":1}"}})),
        call(json!({"index": 1, "function": {"name": "b", "arguments": "}"}})),
    ]);
    let same_index = chat(&[
        call(json!({"index": 0, "id": "x", "function": {"name": "a", "arguments": {"n": 1}}})),
        call(json!({"index": 0, "id": "y", "function": {"name": "b", "arguments": "{}"}})),
    ]);
    let bare = chat(&[
        call(json!({"function": {"name": "a", "arguments": "{\"n\":"}})),
        call(json!({"function": {"arguments": "1}"}})),
        call(json!({"function": {"name": "b", "arguments": "{}"}})),
    ]);
    for reply in [interleaved, same_index, bare] {
        assert_eq!(calls(&reply), [("a", "{\"n\":1}"), ("b", "{}")]);
        assert_ne!(reply.calls[0].id, reply.calls[1].id);
    }
}

#[test]
fn chat_reasoning_goes_back_in_each_dialect() {
    let signature = json!({"google": {"thought_signature": "sig"}});
    let thinking = chat(&[
        json!({"reasoning_content": "a", "reasoning_details": [{"type": "reasoning.text", "index": 0, "text": "a"}]}),
        json!({"reasoning_content": "b", "reasoning_details": [{"type": "reasoning.text", "index": 0, "text": "b", "signature": "s"}]}),
        json!({"tool_calls": [{"id": "x", "function": {"name": "a"}, "extra_content": signature}]}),
    ]);
    let body = replay(Api::Chat, &[thinking, chat(&[json!({"content": "hi"})])]);
    let (first, second) = (&body["messages"][1], &body["messages"][2]);
    assert_eq!(
        (&first["reasoning_content"], &second["reasoning_content"]),
        (&json!("ab"), &json!(""))
    );
    let joined = json!([{"type": "reasoning.text", "index": 0, "text": "ab", "signature": "s"}]);
    assert_eq!(first["reasoning_details"], joined);
    assert_eq!(first["tool_calls"][0]["extra_content"], signature);
}

#[test]
fn another_protocol_gets_the_calls_without_the_reasoning() {
    let reply = chat(&[json!({
        "reasoning": "private",
        "tool_calls": [{"id": "x", "function": {"name": "a", "arguments": "{broken"}}],
    })]);
    let replies = [reply];
    let block = json!({"type": "tool_use", "id": "call00001", "name": "a", "input": {}});
    assert_eq!(replay(Api::Messages, &replies)["messages"][0]["content"], json!([block]));
    let item =
        json!({"type": "function_call", "call_id": "call00001", "name": "a", "arguments": "{}"});
    assert_eq!(replay(Api::Responses, &replies)["input"], json!([item]));
}

#[test]
fn messages_keeps_empty_thinking_and_counts_the_whole_prompt() {
    let start = |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
    let events = [
        json!({"type": "message_start", "message": {"usage": {
            "input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 300,
        }}}),
        start(0, json!({"type": "thinking", "thinking": ""})),
        json!({"type": "content_block_delta", "index": 0, "delta": {"type": "signature_delta", "signature": "s"}}),
        start(1, json!({"type": "redacted_thinking", "data": "d"})),
        start(2, json!({"type": "tool_use", "id": "x", "name": "a"})),
        json!({"type": "brand_new_event"}),
        json!({"type": "message_delta", "delta": {"stop_reason": "max_tokens"}, "usage": {"output_tokens": 5}}),
        json!({"type": "message_stop"}),
    ];
    let reply = decode(Api::Messages, &events).unwrap();
    assert_eq!(
        (reply.stop, reply.usage),
        (Stop::Truncated, Usage { input: 321, cached: 20, output: 5 })
    );
    let blocks = json!([
        {"type": "thinking", "thinking": "", "signature": "s"},
        {"type": "redacted_thinking", "data": "d"},
        {"type": "tool_use", "id": "x", "name": "a", "input": {}},
    ]);
    assert_eq!(replay(Api::Messages, &[reply])["messages"][0]["content"], blocks);
    assert!(matches!(decode(Api::Messages, &events[..7]), Err(ModelError::Interrupted(_))));
}

#[test]
fn an_error_inside_a_stream_is_an_error() {
    let overloaded =
        json!({"type": "error", "error": {"type": "overloaded_error", "message": "Later"}});
    assert_eq!(
        decode(Api::Messages, &[overloaded]).unwrap_err(),
        ModelError::Throttled("Later".into())
    );
    let failed = json!({"type": "response.failed", "response": {
        "error": {"code": "context_length_exceeded", "message": "Big"},
    }});
    assert_eq!(decode(Api::Responses, &[failed]).unwrap_err(), ModelError::Overflow("Big".into()));
}

#[test]
fn only_a_reason_that_means_success_completes_a_reply() {
    let ending = |reason| {
        decode(Api::Chat, &[json!({"choices": [{"delta": {}, "finish_reason": reason}]})])
            .map(|reply| reply.stop)
    };
    assert_eq!(
        ["eos", "model_length", "sensitive"].map(ending),
        [Stop::Complete, Stop::Truncated, Stop::Refused].map(Ok)
    );
    assert!(ending("insufficient_system_resource").unwrap_err().is_transient());
    assert!(!ending("brand_new").unwrap_err().is_transient());
}

#[test]
fn chat_content_may_be_parts_or_a_refusal_and_among_other_choices() {
    let parts = json!([{"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}, {"type": "text", "text": "4"}]);
    assert_eq!(chat(&[json!({"content": parts})]).text, "4");
    let refusal = chat(&[json!({"refusal": "No."})]);
    assert_eq!((refusal.text.as_str(), refusal.stop), ("No.", Stop::Refused));
    let choice = |index, text| json!({"choices": [{"index": index, "delta": {"content": text}, "finish_reason": "stop"}]});
    assert_eq!(decode(Api::Chat, &[choice(1, "b"), choice(0, "a")]).unwrap().text, "a");
}

#[test]
fn an_empty_reply_is_not_sent_back() {
    assert_eq!(
        replay(Api::Chat, &[chat(&[json!({"reasoning_content": "hm"})])])["messages"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn the_settings_add_fields_and_leave_others_out() {
    let endpoint = Endpoint {
        effort: Some("low".into()),
        body: json!({"reasoning": {"mode": "pro"}, "store": true}).as_object().unwrap().clone(),
        omit: vec!["reasoning.summary".into(), "include".into()],
        ..endpoint(Api::Responses)
    };
    let tools = [ToolDef {
        name: "12306__find".into(),
        description: String::new(),
        schema: Map::new().into(),
    }];
    let body = body_of(&endpoint, &tools, &History::default(), false);
    assert_eq!(
        (&body["reasoning"], &body["store"], body.get("include")),
        (&json!({"effort": "low", "mode": "pro"}), &json!(true), None)
    );
    let reply = chat(&[
        json!({"tool_calls": [{"id": "x", "function": {"name": body["tools"][0]["name"]}}]}),
    ]);
    assert_eq!(reply.calls[0].name, "_12306__find");
    assert_eq!(restore_tool_names(reply, &tools).calls[0].name, "12306__find");
}

#[test]
fn a_history_that_grew_is_sent_as_one_that_was_there_at_once() {
    let call = json!({"tool_calls": [{"id": "x", "function": {"name": "a", "arguments": "{}"}}]});
    let replies = [
        chat(std::slice::from_ref(&call)),
        chat(&[]),
        chat(&[json!({"reasoning_content": "hm"}), call]),
    ];
    let (mut random, mut history) = (fastrand::Rng::with_seed(1), History::default());
    let (mut api, mut is_prompted) = (Api::Chat, false);
    for number in 0..400 {
        let (text, images) = (format!("text {number}"), Vec::new());
        match random.u8(..40) {
            0 => history.edit().truncate(number % 5),
            1 => api = random.choice([Api::Chat, Api::Responses, Api::Messages]).unwrap(),
            2 => is_prompted ^= true,
            3..10 => history.push(Message::User(text, images)),
            10..25 => history.push(Message::Assistant(random.choice(&replies).unwrap().clone())),
            _ => history.push_result(ToolResult {
                call_id: "x".into(),
                text,
                images,
                is_error: false,
            }),
        }
        let body = |history| body_of(&endpoint(api), &[], history, is_prompted);
        assert_eq!(body(&history), body(&history.to_vec().into()));
    }
}
