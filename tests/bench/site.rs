//! The built site in Chromium. Times are the page's own, from an event to the frame that shows its result.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::bench::{Bench, Sample, setting};
use crate::process::{measure, median_by, typical};
use crate::row::Row;
use crate::scoring::SAMPLES;
use crate::visit::Visit;

const ROUNDS: usize = 5;

/// Waits for the next change of a control, and then for two things to show. Also notes the longest task meanwhile.
const STOPWATCH: &str = "window.lap = new Promise(done => addEventListener('change', ({timeStamp}) => {
    const values = '[data-title=Results] [data-metric]', old = document.querySelector(values), times = [];
    let longest = 0;
    new PerformanceObserver(tasks => tasks.getEntries().forEach(it => longest = Math.max(longest, it.duration)))
        .observe({type: 'longtask'});
    const signs = [values, '#results[aria-busy=false] ' + values];
    const look = () => {
        const shown = document.querySelector(signs[times.length]);
        if (!shown || shown == old) return requestAnimationFrame(look);
        setTimeout(() => times.push(performance.now() - timeStamp) < 2 ? look() : setTimeout(() => done([...times, longest]), 500));
    };
    look();
}, {capture: true, once: true}))";

/// In milliseconds: the values, the intervals, and the longest task. Tasks under 50 ms are not reported.
type Lap = [f64; 3];

async fn lap(visit: &Visit, change: impl Future<Output = ()>) -> Lap {
    visit.script(STOPWATCH).await;
    change.await;
    let lap: Value = visit.browser.execute("return lap", Vec::new()).await.unwrap();
    serde_json::from_value(lap).unwrap()
}

fn run<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work)
}

async fn with_release(bench: &Bench, folder: &str) -> Visit {
    let visit = Visit::start().await;
    visit.resize(1280).await;
    visit.claimbench(&["import", bench.path(folder).to_str().unwrap(), "--out", "releases"]);
    visit.open("#/score").await;
    visit.find(".facts").await;
    visit
}

fn longest_task(laps: &[Lap]) -> Row {
    let longest = laps.iter().map(|lap| lap[2]).fold(0.0, f64::max);
    let figure = if longest == 0.0 { "under 50 ms".to_owned() } else { format!("{longest:.0} ms") };
    Row::new("The same, the longest main-thread task", figure, "at most 100 ms", longest <= 100.0)
}

/// In milliseconds.
fn on_one_thread(bench: &Bench, sample: &Sample) -> f64 {
    let mut command = bench.claimbench(&["score", &sample.release, &sample.run, "--json"]);
    1000.0 * typical((0..ROUNDS).map(|_| measure(command.env("CLAIMBENCH_THREADS", "1")))).seconds
}

/// From the click on the page's link to its table.
pub fn seconds_to_rank(bench: &Bench, releases: &str) -> f64 {
    const LAP: &str = "const start = performance.now();
        document.querySelector('nav a[href*=leaderboard]').click();
        return new Promise(done => (function look() {
            document.querySelector('[data-title=Ranking] td') ? done(performance.now() - start) : requestAnimationFrame(look)
        })())";
    run(async {
        let (visit, mut laps) = (Visit::start().await, Vec::new());
        visit.publish(bench.path(releases).to_str().unwrap());
        for _ in 0..3 {
            visit.open_in_new_tab("#/score").await;
            visit.find(".facts").await;
            laps.push(visit.script(LAP).await.as_f64().unwrap() / 1000.0);
        }
        median_by(laps, |&seconds| seconds)
    })
}

pub fn drop_to_table(bench: &Bench) -> Vec<Row> {
    let rows = SAMPLES.into_iter().flat_map(|(protocol, claims, what)| {
        let sample = bench.sample(protocol, claims);
        let native = on_one_thread(bench, &sample);
        let laps = run(async {
            let (visit, mut laps) = (with_release(bench, &sample.release).await, Vec::new());
            for _ in 0..ROUNDS {
                visit.find(".facts").await;
                let file = bench.path(&sample.run);
                laps.push(lap(&visit, visit.choose("predictions", &[file.to_str().unwrap()])).await);
                // That reloads the page, and a new worker's code is as cold as a visitor's.
                visit.forget().await;
            }
            laps
        });
        let [values, intervals, _] = median_by(laps.clone(), |lap| lap[1]);
        let figure = format!(
            "{:.1} times ({intervals:.0} ms against {native:.0} ms; values after {values:.0} ms)",
            intervals / native
        );
        let work = format!("From drop to a table with intervals in Chromium, {what}");
        let imported = Sample { release: format!("{}-imported", sample.release), run: sample.run };
        measure(&bench.claimbench(&["import", &sample.release, "--out", &imported.release]));
        let loaded = on_one_thread(bench, &imported);
        [
            Row::new(work, figure, "at most 2.5 times native", intervals <= 2.5 * native),
            Row::without_target(
                "The same, against a native run on the imported release",
                format!("{:.1} times ({loaded:.0} ms)", intervals / loaded),
            ),
            longest_task(&laps),
        ]
    });
    rows.collect()
}

pub fn filter(bench: &Bench) -> Vec<Row> {
    let sample = bench.sample("veritas", 25_000);
    let rows = std::fs::read_to_string(bench.path(&sample.run)).unwrap();
    let laps = run(async {
        let visit = with_release(bench, &sample.release).await;
        // Each run gets another share of its answers turned around.
        let names = [3, 5, 7, 11, 13].map(|period| {
            let turned = |(number, row): (usize, &str)| match number % period {
                1 if row.contains("Intact") => row.replace("Intact", "Compromised") + "\n",
                1 => row.replace("Compromised", "Intact") + "\n",
                _ => row.to_owned() + "\n",
            };
            visit.write(&format!("{period}.csv"), String::from_iter(rows.lines().enumerate().map(turned)));
            format!("{period}.csv")
        });
        lap(&visit, visit.choose("predictions", &names.each_ref().map(String::as_str))).await;
        let value = async || visit.find("[data-metric=mse]").await.attr("data-value").await.unwrap();
        let (mut laps, of_all) = (Vec::new(), value().await);
        for language in ["en", "", "es", "", "hi", ""] {
            laps.push(lap(&visit, visit.select("where-language", language)).await);
            assert_eq!(value().await == of_all, language.is_empty());
        }
        assert_eq!(visit.count("[data-title=Coverage] tbody tr").await, json!(5));
        laps
    });
    let row = |first: usize, work: &str| {
        let [values, intervals, _] = median_by(laps.iter().copied().skip(first).step_by(2), |lap| lap[0]);
        let figure = format!("{values:.0} ms (intervals after {intervals:.0} ms)");
        Row::new(work, figure, "at most 200 ms", values <= 200.0)
    };
    vec![row(0, "Setting a filter, 25,000 claims and 5 runs"), row(1, "Lifting it"), longest_task(&laps)]
}

pub fn first_visit(_: &Bench) -> Vec<Row> {
    let kilobytes = |parts: &[&str]| {
        let files =
            setting("CLAIMBENCH_APP").read_dir().unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
        let packed = files.filter(|name| parts.iter().any(|part| name.contains(part))).map(|name| {
            let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
            gzip.write_all(&std::fs::read(setting("CLAIMBENCH_APP").join(name)).unwrap()).unwrap();
            gzip.finish().unwrap().len()
        });
        packed.sum::<usize>() as f64 / 1000.0
    };
    let (page, worker) = (kilobytes(&["index.html", ".css", "icon", "page-"]), kilobytes(&["worker-"]));
    vec![
        Row::new("First visit, gzipped", format!("{page:.0} kB"), "at most 450 kB", page <= 450.0),
        Row::new("The worker, which loads after", format!("{worker:.0} kB"), "at most 900 kB", worker <= 900.0),
        Row::without_target(
            "What both load for the pages other than Home and Score",
            format!("{:.0} kB", kilobytes(&["page.", "worker."])),
        ),
        Row::without_target(
            "What the worker loads only when needed: xlsx, Parquet, PDF and rare encodings",
            format!("{:.0} kB", kilobytes(&["workbook-", "parquet-", "pdf-", "encodings-"])),
        ),
    ]
}
