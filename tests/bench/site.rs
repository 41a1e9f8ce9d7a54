//! The built site in Chromium. Times are the page's own, from an event to the frame that shows its result.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::bench::{Bench, Sample, setting};
use crate::process::{measure, median_by, typical};
use crate::row::Row;
use crate::scoring::{SAMPLES, score};
use crate::visit::Visit;

const ROUNDS: usize = 5;
const FIRST_VISIT: [&str; 6] = ["index.html", "style.css", "icon.svg", "start-page.js", "page.js", "page_bg.wasm"];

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

pub fn drop_to_table(bench: &Bench) -> Vec<Row> {
    let rows = SAMPLES.into_iter().flat_map(|(protocol, claims, what)| {
        let sample = bench.sample(protocol, claims);
        let native = 1000.0 * typical((0..ROUNDS).map(|_| score(bench, &sample))).seconds;
        let laps = run(async {
            let (visit, mut laps) = (with_release(bench, &sample.release).await, Vec::new());
            for _ in 0..ROUNDS {
                // A new page has a new worker, whose code is as cold as a visitor's.
                visit.browser.refresh().await.unwrap();
                visit.find(".facts").await;
                let file = bench.path(&sample.run);
                laps.push(lap(&visit, visit.choose("predictions", &[file.to_str().unwrap()])).await);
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
        let loaded = 1000.0 * typical((0..ROUNDS).map(|_| score(bench, &imported))).seconds;
        [
            Row::new(work, figure, "at most 3 times native", intervals <= 3.0 * native),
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
    let kilobytes = |names: &[&str]| {
        let packed = names.iter().map(|name| {
            let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
            gzip.write_all(&std::fs::read(setting("CLAIMBENCH_APP").join(name)).unwrap()).unwrap();
            gzip.finish().unwrap().len()
        });
        packed.sum::<usize>() as f64 / 1000.0
    };
    let (page, worker) = (kilobytes(&FIRST_VISIT), kilobytes(&["start-worker.js", "worker.js", "worker_bg.wasm"]));
    vec![
        Row::new("First visit, gzipped", format!("{page:.0} kB"), "at most 600 kB", page <= 600.0),
        Row::without_target("The worker, which loads after", format!("{worker:.0} kB")),
    ]
}
