//! What today's providers reject, bill and answer, as their SDKs and users report it.

use std::sync::atomic::{AtomicUsize, Ordering};

use claimbench_mocks::{Api, Response, provider, rejection};

use super::searching::{researcher, search};
use super::*;

const SEARCH: &str = "--search news.csv";

/// Two claims, an archive to search, and the model `it` at the provider `name`.
fn place_for(models: &Server, name: &str, for_provider: &str, for_model: &str) -> Place {
    let place = Place::new();
    let provider = format!("[providers.{name}]\nurl = '{}/v1'\nkey_variable = ''\n{for_provider}", models.url);
    place.write("claimbench.toml", format!("{provider}\n[models.it]\nprovider = '{name}'\n{for_model}"));
    place.write("news.csv", "title,url,date\nGloamford bridge is painted,https://news.example/1,2024-01-01\n");
    write_quarter(&place, 2);
    place
}

fn run(place: &Place, flags: &str) -> crate::support::Outcome {
    place.run(&format!("run quarter --model it --out run.jsonl --json {flags}"))
}

fn last_body(models: &Server) -> Value {
    models.requests().last().unwrap().json()
}

fn raw(status: u16, body: Value) -> Said {
    Said::Raw(Response::json(status, &body))
}

fn gemini_ending(reason: &str) -> Said {
    let usage = json!({"promptTokenCount": 1000, "thoughtsTokenCount": 2000, "totalTokenCount": 3000});
    raw(200, json!({"candidates": [{"content": {"role": "model"}, "finishReason": reason}], "usageMetadata": usage}))
}

#[test]
fn a_current_openai_model_searches_through_the_responses_api() {
    for (id, api, wasted) in
        [("gpt-5.6", "", 1), ("prod-gpt5", "", 2), ("gpt-6-pro", "", 1), ("x", "api = 'responses'", 0)]
    {
        let models = researcher(Vec::new());
        let model = format!("id = '{id}'\nextra = {{ reasoning_effort = 'low' }}");
        let place = place_for(&models, "openai", &format!("concurrency = 1\n{api}"), &model);
        let ended = run(&place, SEARCH).succeeds().json();
        assert_eq!(
            [&ended["replies"]["answered"], &ended["spent"]["calls"], &ended["spent"]["output_tokens"]],
            [2, 4, 400]
        );
        let last = Asked::of(models.requests().last().unwrap());
        assert!(last.api == Api::Responses && last.texts.concat().contains("is painted"), "{id}");
        assert_eq!([&last.body["reasoning"]["effort"], &last.body["input"][1]["type"]], ["low", "reasoning"]);
        run(&place, SEARCH).succeeds();
        assert_eq!(models.requests().len(), 4 + wasted, "{id}");
    }
}

#[test]
fn the_responses_api_tells_a_refusal_from_a_reply_that_was_cut_off() {
    let models = provider(|it| if it.texts[0].contains("fell.") { Said::Refusal } else { Said::CutOff("So".into()) });
    let place = place_for(&models, "azure", "api = 'responses'", "");
    assert_eq!(run(&place, "").succeeds().json()["replies"], json!({"refused": 1, "truncated": 1}));
}

#[test]
fn an_azure_deployment_gets_the_name_for_the_token_limit_that_it_asks_for() {
    let models = provider(right);
    let place = place_for(&models, "azure", "concurrency = 1", "id = 'prod-gpt5'\nreasoning = true");
    assert_eq!(run(&place, "").succeeds().json()["replies"]["answered"], 2);
    assert_eq!((&last_body(&models)["max_completion_tokens"], models.requests().len()), (&json!(16_384), 3));
}

#[test]
fn only_a_server_of_ones_own_gets_a_temperature_unasked() {
    let models = provider(right);
    for name in ["anthropic", "gemini", "openai", "openrouter", "ollama", "lab"] {
        run(&place_for(&models, name, "", ""), "").succeeds();
        assert_eq!(last_body(&models).to_string().contains("temperature"), ["ollama", "lab"].contains(&name), "{name}");
    }
    run(&place_for(&models, "anthropic", "", ""), "--temperature 0").ends(1, &["`temperature` is deprecated"]);
}

#[test]
fn the_providers_take_the_requests_of_a_batch_file() {
    let place = place_for(&provider(right), "lab", "", "");
    let written = |flags: &str| {
        rows(
            &place
                .run(&format!("prompts quarter --as {flags}"))
                .succeeds()
                .out
                .replace(",\n", ",")
                .replace("[\n", "[")
                .replace("\n]", "]"),
        )
        .remove(0)
    };
    assert!(
        rejection("/v1/messages", &written("anthropic-batch --model claude-opus-5-5")["requests"][0]["params"])
            .is_none()
    );
    assert!(rejection("/v1/chat/completions", &written("openai-batch --model gpt-5.6")["body"]).is_none());
    assert_eq!(written("openai-batch --model it")["body"]["temperature"], 0.0);
    assert_eq!(written("openai-batch --model gpt-4o --temperature 0.5")["body"]["temperature"], 0.5);
}

#[test]
fn a_run_that_was_begun_at_temperature_0_is_not_paid_for_again() {
    for (models, flags, calls) in [(provider(right), "", 2), (researcher(Vec::new()), SEARCH, 4)] {
        let place = place_for(&models, "openai", "", "");
        // The requests that version 0.1 made by default.
        run(&place, &format!("{flags} --temperature 0 --limit 1")).succeeds();
        let ended = run(&place, flags).ends(0, &["begun at temperature 0"]).json();
        assert_eq!((&ended["run"]["temperature"], models.requests().len()), (&json!(0.0), calls));
    }
}

#[test]
fn a_conversation_that_version_0_2_began_goes_on_with_its_signed_reasoning() {
    for name in ["anthropic", "gemini", "openai"] {
        let models = researcher(Vec::new());
        let place = place_for(&models, name, "", "");
        run(&place, SEARCH).succeeds();
        let call = json!({"call_id": "1", "fn_name": "search", "fn_arguments": {}, "thought_signatures": ["c2lnbmVk"]});
        let parts = json!([{"ThoughtSignature": "c2lnbmVk"}, {"ReasoningContent": "Hm."}, {"ToolCall": call}]);
        let echo = json!({"role": "Assistant", "content": parts});
        let store = rusqlite::Connection::open(place.path("work/store.sqlite")).unwrap();
        let edit = format!("UPDATE kept SET json = json_replace(json, '$.echo', json('{echo}')) WHERE kind = 'reply'");
        store.execute_batch(&format!("{edit}; DELETE FROM kept_hash")).unwrap();
        drop(store);
        let ended = run(&place, SEARCH).succeeds().json();
        assert_eq!([&ended["replies"]["answered"], &ended["spent"]["calls"]], [2, 2], "{name}");
    }
}

#[test]
fn a_run_whose_first_answers_are_all_cut_off_stops_until_it_is_started_again() {
    let models = provider(|_| Said::CutOff(String::new()));
    let place = place_for(&models, "anthropic", "concurrency = 1", "");
    write_quarter(&place, 30);
    run(&place, "").ends(1, &["first 8 answers were all cut off", "reasoning = true"]);
    assert!(models.requests().len() <= 9);
    assert_eq!(run(&place, "").succeeds().json()["replies"]["truncated"], 30);
}

#[test]
fn a_gemini_reply_that_is_all_thought_is_billed() {
    let models = provider(|_| gemini_ending("MAX_TOKENS"));
    let ended = run(&place_for(&models, "gemini", "", ""), "").succeeds().json();
    assert_eq!([&ended["spent"]["output_tokens"], &ended["replies"]["truncated"]], [4000, 2]);
}

#[test]
fn tool_arguments_that_are_not_json_are_billed_once_and_answered() {
    let models = provider(|asked| {
        let call = json!({"id": "call_1", "type": "function", "function": {"name": "search", "arguments": "{\"query\": \"Gl"}});
        let choice = json!({"message": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "tool_calls"});
        let usage = json!({"prompt_tokens": 1000, "completion_tokens": 100});
        if asked.turns == 1 { raw(200, json!({"choices": [choice], "usage": usage})) } else { right(asked) }
    });
    let ended = run(&place_for(&models, "openai", "", ""), SEARCH).succeeds().json();
    assert_eq!(
        [&ended["spent"]["calls"], &ended["spent"]["input_tokens"], &ended["replies"]["answered"]],
        [4, 4000, 2]
    );
    assert_eq!(last_body(&models)["messages"][3]["content"], "Give the words to search for as `query`.");
}

#[test]
fn garbled_replies_are_tried_again_and_every_try_is_within_the_budget() {
    for reason in ["MALFORMED_FUNCTION_CALL", "MALFORMED_RESPONSE", "OTHER"] {
        let calls = AtomicUsize::new(0);
        let models =
            provider(
                move |it| if calls.fetch_add(1, Ordering::SeqCst) == 0 { gemini_ending(reason) } else { right(it) },
            );
        let ended = run(&place_for(&models, "gemini", "", ""), "").succeeds().json();
        assert_eq!([&ended["replies"]["answered"], &ended["spent"]["output_tokens"]], [2, 2200], "{reason}");
    }
    // Each try costs 2, and could cost 2.048.
    let models = provider(|_| gemini_ending("OTHER"));
    let ended = run(&place_for(&models, "gemini", "", "output_price = 1000"), "--budget 5").ends(1, &["budget"]);
    assert_eq!((&ended.json()["spent"]["cost"], models.requests().len()), (&json!(4.0), 2));
}

#[test]
fn a_call_whose_answer_never_arrives_counts_with_the_most_that_it_could_cost() {
    let models = provider(|_| Said::Raw(Response::new(200, "{\"choi").with("Content-Length", "99")));
    let ended = run(&place_for(&models, "openai", "", "output_price = 1000"), "--budget 5").ends(1, &["budget"]);
    assert_eq!((&ended.json()["spent"]["cost"], models.requests().len()), (&json!(4.096), 2));
}

/// Like Ollama: a prompt that exceeds the context is cut to half of it, and only the count tells.
fn ollama(context: usize) -> Server {
    provider(move |asked| {
        let tokens = asked.texts.concat().split_whitespace().count() * 5 / 4;
        let usage =
            json!({"prompt_tokens": if tokens > context { context / 2 } else { tokens }, "completion_tokens": 9});
        let choice = json!({"message": {"content": "[[Unknown]]"}, "finish_reason": "stop"});
        raw(200, json!({"system_fingerprint": "fp_ollama", "choices": [choice], "usage": usage}))
    })
}

#[test]
fn a_prompt_that_ollama_cut_stops_the_command_and_its_reply_is_not_kept() {
    let (small, large) = (ollama(4096), ollama(16_384));
    let place = place_for(&small, "lab", "", "");
    let mut long = claim(1, true, json!([]));
    long["text"] = "The old bridge of Gloamford stands. ".repeat(560).into();
    write_claims(&place, [long]);
    run(&place, "").ends(2, &["read only 2,048 tokens", "OLLAMA_CONTEXT_LENGTH", "Spent on"]);
    place.write("claimbench.toml", place.read("claimbench.toml").replace(&small.url, &large.url));
    assert_eq!(run(&place, "").succeeds().json()["spent"]["calls"], 1);
}

#[test]
fn a_conversation_that_lost_its_first_message_stops_the_run() {
    let models = provider(|asked| match asked.turns {
        1 => {
            let call = json!({"id": "1", "type": "function", "function": {"name": "search", "arguments": "{}"}});
            raw(200, json!({"choices": [{"message": {"tool_calls": [call]}}], "usage": {"prompt_tokens": 4090}}))
        }
        _ => search("bridge"),
    });
    run(&place_for(&models, "ollama", "", ""), SEARCH).ends(2, &["read only 1,000 tokens"]);
}

#[test]
fn errors_mean_what_their_providers_mean() {
    let answered = |name: &str, said: fn() -> Said| {
        let models = provider(move |_| said());
        run(&place_for(&models, name, "tries = 1", ""), "")
    };
    fn anthropic(message: &str) -> Said {
        raw(400, json!({"type": "error", "error": {"type": "invalid_request_error", "message": message}}))
    }
    let filtered = answered("anthropic", || anthropic("Output blocked by content filtering policy"));
    assert_eq!(filtered.succeeds().json()["replies"], json!({"refused": 2}));
    answered("anthropic", || anthropic("You have reached your specified API usage limits.")).ends(1, &["Add credit"]);
    answered("gemini", || gemini_ending("PUP_LIMITED_DISABLED")).ends(2, &["has limited this account"]);
    let routed = || {
        let metadata = json!({"raw": json!({"error": {"message": "image exceeds 5 MB"}}).to_string()});
        raw(400, json!({"error": {"code": 400, "message": "Provider returned error", "metadata": metadata}}))
    };
    answered("openrouter", routed).ends(1, &["Provider returned error: image exceeds 5 MB"]);
}
