//! The scripts in `.github/scripts`, against bare repositories on this computer.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::*;
use crate::support::Outcome;

const SETTINGS: &str =
    "[veritas]\nreviews = [\"reviews.csv\"]\npublishers = [\"sites.txt\"]\n[livefact]\nnews = [\"news.csv\"]\n";

/// Runs a line of bash, where the scripts, `claimbench` and whatever is in `bin` can be called by name.
fn shell(place: &Place, line: &str) -> Outcome {
    let binary = Path::new(env!("CARGO_BIN_EXE_claimbench")).with_file_name("");
    let folders = [place.path("bin"), binary, Path::new(env!("CARGO_MANIFEST_DIR")).join("../.github/scripts")];
    let inherited = std::env::var("PATH").unwrap();
    let path = std::env::join_paths(folders.into_iter().chain(std::env::split_paths(&inherited))).unwrap();
    let mut command = Command::new("bash");
    command.args(["-ec", line]).current_dir(place.path("")).env_clear().env("PATH", path).env("HOME", place.path(""));
    command.env("STORE_URL", place.path("store.git")).env("STORE_PUBLIC_URL", place.path("not-public.git"));
    Outcome::of(command.env("DEADLINE", "9999999999").env("GIT_CONFIG_NOSYSTEM", "1"))
}

fn stand_in(place: &Place, program: &str, script: &str) {
    place.write(&format!("bin/{program}"), format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(place.path(&format!("bin/{program}")), fs::Permissions::from_mode(0o755)).unwrap();
}

/// A checkout that has released nothing, with its sources in files.
fn fork() -> Place {
    let place = Place::new();
    place.write("claimbench.toml", format!("{SETTINGS}{DECLARED}"));
    place.write("reviews.csv", reviews(60));
    place.write("public/releases/.gitkeep", "");
    place.write(".gitconfig", "[user]\nname = test\nemail = test@lab.example\n[init]\ndefaultBranch = main\n");
    let setup = "git init -q; git add public; git commit -qm Start; git init -q --bare origin.git";
    shell(&place, &format!("{setup}; git remote add origin origin.git; git push -q origin main")).succeeds();
    place
}

#[test]
fn the_schedule_outlives_a_quiet_quarter() {
    let workflow = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.github/workflows/release.yml"));
    let workflow = workflow.unwrap();
    let job = workflow.split_once("\n  keep-alive:\n").unwrap().1.split("\n\n").next().unwrap();
    assert!(job.contains("actions: write"));
    // GitHub stops a schedule after 60 idle days, and counts anew when the workflow is enabled.
    let (place, step) = (Place::new(), job.split_once("run: ").unwrap().1);
    let enabling = "api --method PUT repos/lab/bench/actions/workflows/release.yml/enable";
    stand_in(&place, "gh", &format!("[ \"$*\" = '{enabling}' ] && echo \"$day\" >active"));
    let quarter = |daily: &str| {
        let days = format!("for day in $(seq 92); do export day; ((day - $(<active) <= 60)) || exit 1; {daily}; done");
        shell(&place, &format!("GITHUB_REPOSITORY=lab/bench; echo 0 >active; {days}"))
    };
    quarter("true").ends(1, &[]);
    quarter(step).succeeds();
}

mod with_tools {
    use super::*;

    const ROLES: &str = "[roles]\nstrong = \"owl\"\n[models.owl]\nprovider = \"own\"\n\
        [providers.own]\napi = \"openai\"\nurl = \"http://127.0.0.1:9/v1\"\n";

    #[test]
    #[ignore = "needs git and jq"]
    fn a_fork_without_models_proposes_the_shortest_sound_span_once() {
        let place = fork();
        stand_in(&place, "gh", "echo \"$@\" >>gh.log");
        let line = "export TODAY=2024-10-15; build.sh $(due.sh); propose.sh main; git switch -q main";
        place.write("reviews.csv", crate::pooling::reviews(10));
        shell(&place, line).ends(1, &["no span that ends with 2024-Q3"]);
        place.write("reviews.csv", crate::pooling::reviews(60));
        assert!(shell(&place, line).succeeds().out.contains("has 240 claims"));
        let branch = "release/veritas-pooled-2024-Q2-to-2024-Q3";
        assert!(place.read("gh.log").contains(&format!("--head {branch}")));
        let due = |today| shell(&place, &format!("git merge -q {branch}; TODAY={today} due.sh")).succeeds().out;
        assert_eq!([due("2024-10-16"), due("2025-01-15")], ["", "veritas-pooled-to-2024-Q4\n"]);
    }

    #[test]
    #[ignore = "needs git and jq"]
    fn a_fork_with_models_proposes_the_quarter_that_is_due_once() {
        let place = fork();
        place.write("claimbench.toml", format!("{SETTINGS}{DECLARED}{ROLES}"));
        let due =
            |today: &str| shell(&place, &format!("TODAY={today} HAS_STORE=true LIVEFACT=true due.sh")).succeeds().out;
        assert_eq!(due("2024-04-04"), "veritas-2023-Q4\nlivefact-2024-02\n");
        assert_eq!(due("2024-04-14"), "veritas-2023-Q4\nlivefact-2024-03\n");
        assert_eq!(due("2025-01-05"), "veritas-2024-Q3\nlivefact-2024-12\n");
        shell(&place, "verify-change.sh HEAD").succeeds();

        stand_in(&place, "gh", "echo \"$@\" >>gh.log");
        let built =
            shell(&place, "build.sh $(TODAY=2024-04-15 HAS_STORE=true due.sh); propose.sh main; git switch -q main")
                .succeeds();
        assert!(built.out.contains("has 60 claims") && built.err.contains("complete and unchanged"), "{}", built.err);
        assert!(place.read("gh.log").contains("pr create --base main --head release/veritas-2024-Q1"));
        assert_eq!(due("2024-04-16"), "");
        shell(&place, "git merge -q origin/release/veritas-2024-Q1").succeeds();
        assert_eq!(due("2024-07-14"), "livefact-2024-06\n");
        assert!(shell(&place, "build.sh veritas-2024-Q1").succeeds().out.contains("unchanged"));

        copy(&place, "public/releases", "out");
        write_run(&place, "elm", 3, 60);
        place.run("submit public/releases/veritas-2024-Q1 elm.csv").succeeds();
        assert!(shell(&place, "verify-change.sh HEAD").succeeds().out.contains("0.2000"));
        shell(&place, "ln -s ../sites.txt public/link; verify-change.sh HEAD").ends(1, &["a link"]);
        shell(&place, "rm -r public/link public/leaderboards public/releases/*; verify-change.sh HEAD")
            .ends(1, &["Restore"]);
    }

    #[test]
    #[ignore = "needs git and jq"]
    fn an_unmerged_new_revision_holds_back_other_builds() {
        let place = fork();
        stand_in(&place, "gh", "true");
        let propose = "build.sh veritas-2024-Q1; propose.sh main; git switch -q main";
        shell(
            &place,
            &format!("{propose}; git merge -q release/veritas-2024-Q1; git branch -qD release/veritas-2024-Q1"),
        )
        .succeeds();
        place.write("reviews.csv", reviews(62));
        shell(&place, propose).succeeds();
        assert_eq!(shell(&place, "TODAY=2024-07-20 due.sh").ends(0, &["waits to be merged"]).out, "");
        assert_eq!(
            shell(&place, "git merge -q release/veritas-2024-Q1; TODAY=2024-07-20 due.sh").succeeds().out,
            "veritas-pooled-to-2024-Q2\n"
        );
    }

    #[test]
    #[ignore = "needs git and jq"]
    fn a_build_that_is_late_failed_or_undeclared_commits_nothing() {
        let place = fork();
        shell(&place, "build.sh 'veritas-2024-Q1; touch x'").ends(2, &["is named like"]);
        shell(&place, "build.sh veritas-2023-Q1 livefact-2024-01")
            .ends(1, &["no claim is left", "needs the work store"]);
        place.write("claimbench.toml", SETTINGS);
        shell(&place, "build.sh veritas-2024-Q1").ends(1, &["not declared redistributable"]);
        stand_in(&place, "claimbench", "exec sleep 600");
        assert!(
            shell(&place, "DEADLINE=$(($(date +%s) + 2)) build.sh veritas-2024-Q1").succeeds().out.contains("resumes")
        );
        assert_eq!(shell(&place, "propose.sh main; git log --all --format=%s").succeeds().out, "Start\n");
    }

    #[test]
    #[ignore = "needs git and jq"]
    fn the_store_comes_back_whole_and_collection_reports_its_gaps() {
        let place = fork();
        place.write(
            "news.csv",
            "title,link,published\nGloamford opens a bridge,https://news.example/1,2024-02-01T10:00:00Z\n",
        );
        shell(&place, "git init -q --bare store.git").succeeds();
        let day = |number: u32, work: &str| {
            let settings = format!("export STORE_CLONE=clone{number} STORE_PIECE_BYTES=9000 STORE_PUSH_BYTES=30000");
            let line =
                format!("{settings} TODAY=2024-02-0{number}; rm -rf work; store.sh restore; {work}; store.sh save");
            shell(&place, &line).succeeds().out
        };
        day(
            1,
            "collect.sh; mkdir work/media work/archives; seq 9000 >'work/media/a b.png'; touch work/old work/archives/a.zip",
        );
        let said = day(4, "collect.sh; rm work/old");
        assert!(said.contains("missed 2 of the days from 2024-02-01 to 2024-02-04: 2024-02-02 2024-02-03."), "{said}");
        let saved = place.tree("work");
        day(5, "true");
        assert!(place.tree("work") == saved && saved[Path::new("media/a b.png")].len() == 43_893);
        assert!(!place.path("work/old").exists() && !place.path("work/archives").exists());
        assert_eq!(shell(&place, "git -C store.git log --all --format=%s").succeeds().out, "Work store\n");
    }

    #[test]
    #[ignore = "needs git and jq"]
    fn the_store_is_never_made_public_or_replaced_by_less() {
        let place = fork();
        shell(&place, "STORE_CLONE=a store.sh restore").ends(2, &["cannot be read"]);
        shell(&place, "git init -q --bare store.git; STORE_CLONE=a store.sh save").ends(2, &["not restored"]);
        shell(&place, "STORE_PUBLIC_URL=$STORE_URL STORE_CLONE=a store.sh restore").ends(2, &["is public"]);
        let both =
            "for run in a b; do export STORE_CLONE=$run WORK=work-$run; store.sh restore; touch $WORK/$run; done";
        let line = format!("{both}; STORE_CLONE=a WORK=work-a store.sh save; store.sh save");
        shell(&place, &line).ends(2, &["another run"]);
        assert_eq!(shell(&place, "git -C store.git ls-tree --name-only work-store").succeeds().out, "a\n");
    }
}
