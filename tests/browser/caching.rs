//! A returning visitor, on a host that lets browsers keep every file for an hour, and files that fail to load.

use claimbench_mocks::{Response, Server};

use crate::visit::Visit;

const NAME: &str = "Dunmoss";

fn caching_host(visit: &Visit) -> Server {
    let site = visit.path("");
    Server::start(move |request| {
        let name = Some(request.path.trim_start_matches('/')).filter(|it| !it.is_empty()).unwrap_or("index.html");
        let Ok(bytes) = std::fs::read(site.join(name)) else { return Response::new(404, "") };
        let media_type = match name.rsplit('.').next() {
            Some("html") => "text/html",
            Some("css") => "text/css",
            Some("js") => "text/javascript",
            Some("wasm") => "application/wasm",
            Some("svg") => "image/svg+xml",
            _ => "application/json",
        };
        Response::new(200, bytes).with("Content-Type", media_type).with("Cache-Control", "max-age=3600")
    })
}

#[tokio::test]
async fn a_cached_claim_is_neither_shown_nor_downloaded_after_its_withdrawal() {
    let visit = Visit::start().await;
    let rows = "1,Gloamford flooded,true,\n2,Ivo Dunmoss fled,false,Ivo Dunmoss floh\n3,It snows,true,\n";
    visit.write("gold.csv", format!("id,claim,label,original\n{rows}"));
    visit.claimbench(&["import", "gold.csv", "--out", "releases"]);
    let host = caching_host(&visit);
    let come_back = async |route: &str| {
        visit.browser.goto("about:blank").await.unwrap();
        visit.browser.goto(&format!("{}/{route}", host.url)).await.unwrap();
    };
    let shard_requests = || host.requests().iter().filter(|it| it.path.ends_with("claims/000.json")).count();
    for _ in 0..2 {
        come_back("#/browse").await;
        visit.wait_for_text("Ivo Dunmoss fled").await;
    }
    assert_eq!(shard_requests(), 1, "the browser should have kept the shard");

    visit.claimbench(&["withdraw", "2", "--reason", "On request", "--out", "releases"]);
    come_back("#/browse").await;
    visit.wait_for_text("This claim was withdrawn: On request").await;
    assert!(!visit.script("return document.body.textContent").await.to_string().contains(NAME));
    come_back("#/release").await;
    for file in ["claims.jsonl", "template.csv"] {
        let saved = visit.download(file, &format!("imported-gold-{file}")).await;
        assert!(saved.contains("On request") && !saved.contains(NAME), "{saved}");
    }
    visit.end().await;
}

#[tokio::test]
async fn code_that_could_not_be_loaded_is_fetched_at_the_next_try() {
    let visit = Visit::with_demo().await;
    let hidden = ["page.", "worker."].map(|start| {
        let mut names = visit.path("").read_dir().unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
        let name = names.find(|name| name.starts_with(start)).unwrap();
        std::fs::rename(visit.path(&name), visit.path(&format!("hidden-{name}"))).unwrap();
        name
    });
    visit.open("#/score").await;
    visit.click("[name=sample]:enabled").await;
    visit.find("#results[aria-busy=false]").await;
    visit.click("nav a[href*=browse]").await;
    for (name, next) in hidden.iter().zip([".facts", ".claim"]) {
        visit.wait_for_text("code for this could not be loaded").await;
        std::fs::rename(visit.path(&format!("hidden-{name}")), visit.path(name)).unwrap();
        visit.click("[name=again]").await;
        visit.find(next).await;
    }
    visit.console().await;
    visit.end().await;
}
