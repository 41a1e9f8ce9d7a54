//! Where the model stages get their pages.

use serde_json::json;

use super::Scene;

#[test]
fn an_address_on_this_computer_is_not_fetched_unless_it_is_allowed() {
    let scene = Scene::new();
    scene.edit_settings("allowed_hosts = [\"127.0.0.1\"]", "");
    let built = scene.build("").ends(1, &["no claim is left"]);
    assert_eq!(
        [&built.stage("markup")["dropped"], &built.stage("articles")["dropped"]],
        [&json!({"forbidden_page": 1}), &json!({"forbidden_page": 19})]
    );
    assert!(scene.web.checks.requests().is_empty());

    let only_checks = format!("[fetch]\nallowed_hosts = [\"{}\"]", scene.web.checks.url.trim_start_matches("http://"));
    scene.edit_settings("[fetch]", &only_checks);
    assert_eq!(
        scene.build("--until appearances").succeeds().stage("appearances")["dropped"],
        json!({"no_appearance": 19})
    );
    assert!(scene.web.posts.requests().is_empty());
}

#[test]
fn articles_need_no_model_and_the_store_serves_them_offline() {
    let scene = Scene::new();
    scene.edit_settings("cheap = \"ant\"\nstrong = \"bee\"\nraters = [\"ant\", \"bee\", \"cat\", \"dog\"]", "");
    scene.build("--until articles --offline").ends(1, &["20 records pending", "the build is offline"]);
    assert_eq!(scene.build("--until articles").succeeds().stage("articles")["kept"], 19);
    let fetches = scene.web.checks.requests().len();
    scene.add_rule("least_article_chars = 5000");
    assert_eq!(scene.build("--until articles --offline").stage("articles")["dropped"]["no_article"], 19);
    assert_eq!(scene.web.checks.requests().len(), fetches);
    scene.build("--until appearances").ends(2, &["this needs a model"]);
}
