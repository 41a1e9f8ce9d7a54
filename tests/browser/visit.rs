//! One visitor, in a browser of their own, on a copy of the site under a sub-path.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use fantoccini::elements::Element;
use fantoccini::wd::WebDriverCompatibleCommand;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tempfile::TempDir;

const SUB_PATH: &str = "some/sub-path/";
const LOG: &str = "requests.log";
const PATIENCE: Duration = Duration::from_secs(90);

pub struct Visit {
    pub browser: Client,
    _driver: Driver,
    server: Server,
    root: TempDir,
}

/// Closes its browsers when it is dropped, also after a failed assertion.
struct Driver {
    process: Child,
    port: u16,
}

pub fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set. Run these tests with ./dev test-browser."))
}

impl Driver {
    /// `lead` is what its output says before the port.
    /// chromedriver picks a port that is free on IPv6, and exits if another test has it on IPv4.
    fn start(program: &str, lead: &str) -> Self {
        let started = (0..3).find_map(|_| {
            let mut process = Command::new(program).arg("--port=0").stdout(Stdio::piped()).spawn().unwrap();
            let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
            let port = lines.find_map(|line| line.split_once(lead)?.1.trim_end_matches('.').parse().ok());
            // Dropping it waits for the process.
            Some(Self { port: port.unwrap_or(0), process }).filter(|_| port.is_some())
        });
        started.unwrap_or_else(|| panic!("{program} exited three times without naming its port"))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        use std::io::{Read, Write};
        let _ = std::net::TcpStream::connect(("127.0.0.1", self.port)).and_then(|mut stream| {
            stream.write_all(b"GET /shutdown HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n")?;
            stream.read(&mut [0; 1024])
        });
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// A plain file server, which logs its requests.
struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start(root: &Path) -> Self {
        let mut command = Command::new(setting("CLAIMBENCH_BIN"));
        command.args(["serve", "--port", "0", "--log"]).arg(root).stdout(Stdio::piped());
        let mut process = command.stderr(fs::File::create(root.join(LOG)).unwrap()).spawn().unwrap();
        let line = BufReader::new(process.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { process, address: line.rsplit(' ').next().unwrap().to_owned() }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// One of chromedriver's own commands: its path within the session, and its body.
#[derive(Debug)]
struct Extension(&'static str, Value);

impl WebDriverCompatibleCommand for Extension {
    fn endpoint(&self, base: &url::Url, session: Option<&str>) -> Result<url::Url, url::ParseError> {
        base.join(&format!("session/{}/{}", session.unwrap_or_default(), self.0))
    }

    fn method_and_body(&self, _: &url::Url) -> (http::Method, Option<String>) {
        (http::Method::POST, Some(self.1.to_string()))
    }
}

impl Visit {
    /// The site's releases are whatever is written to `releases` in the visit's folder.
    pub async fn start() -> Self {
        Self::in_browser(Driver::start(&setting("CHROMEDRIVER"), "successfully on port "), |downloads| {
            let mut wanted: Value =
                serde_json::from_slice(&fs::read(setting("WASM_BINDGEN_TEST_WEBDRIVER_JSON")).unwrap()).unwrap();
            wanted["goog:loggingPrefs"] = json!({"browser": "ALL"});
            wanted["goog:chromeOptions"]["prefs"] = json!({"download.default_directory": downloads});
            wanted
        })
        .await
    }

    pub async fn in_firefox() -> Self {
        Self::in_browser(Driver::start("geckodriver", "Listening on 127.0.0.1:"), |downloads| {
            let prefs = json!({"browser.download.folderList": 2, "browser.download.dir": downloads,
                               "browser.download.alwaysOpenPanel": false});
            json!({"moz:firefoxOptions": {"binary": setting("FIREFOX"), "args": ["-headless"], "prefs": prefs}})
        })
        .await
    }

    async fn in_browser(driver: Driver, capabilities: fn(&Path) -> Value) -> Self {
        let root = TempDir::new().unwrap();
        let folder = root.path().join(SUB_PATH);
        fs::create_dir_all(&folder).unwrap();
        for file in fs::read_dir(setting("CLAIMBENCH_APP")).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), folder.join(file.file_name())).unwrap();
        }
        let (server, wanted) = (Server::start(root.path()), capabilities(&folder.join("downloads")));
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(wanted.as_object().unwrap().clone());
        let browser = builder.connect(&format!("http://127.0.0.1:{}", driver.port)).await.unwrap();
        Self { browser, _driver: driver, server, root }
    }

    pub async fn with_demo() -> Self {
        let visit = Self::start().await;
        visit.claimbench(&["demo", "--out", "releases"]);
        visit
    }

    /// Assembles the site from this releases folder and its leaderboards.
    pub fn publish(&self, folder: &str) {
        self.claimbench(&["site", folder, "--out", "releases"]);
    }

    pub async fn devtools(&self, command: &str, parameters: Value) {
        let body = json!({"cmd": command, "params": parameters});
        self.browser.issue_cmd(Extension("goog/cdp/execute", body)).await.unwrap();
    }

    pub async fn resize(&self, width: u32) {
        let screen = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.devtools("Emulation.setDeviceMetricsOverride", screen).await;
    }

    pub fn stop_server(&mut self) {
        self.server.process.kill().and_then(|()| self.server.process.wait()).unwrap();
    }

    /// What has been written to the console since the last look.
    pub async fn console(&self) -> Vec<Value> {
        let entries = self.browser.issue_cmd(Extension("se/log", json!({"type": "browser"}))).await.unwrap();
        serde_json::from_value(entries).unwrap()
    }

    /// The browser is then as on a first visit.
    pub async fn forget(&self) {
        self.script("window.isOld = true").await;
        self.click("[name=forget]").await;
        self.browser.accept_alert().await.unwrap();
        self.wait_until("!window.isOld && document.querySelector('[name=forget][hidden]')").await;
    }

    /// As when a link is pasted: only what the browser keeps comes along.
    pub async fn open_in_new_tab(&self, route: &str) {
        let tab = self.browser.new_window(true).await.unwrap();
        self.browser.switch_to_window(tab.handle).await.unwrap();
        self.open(route).await;
    }

    pub async fn route(&self) -> String {
        self.script("return location.hash").await.as_str().unwrap().to_owned()
    }

    pub async fn texts(&self, css: &str) -> Vec<String> {
        let script = "return [...document.querySelectorAll(arguments[0])].map(it => it.textContent)";
        serde_json::from_value(self.browser.execute(script, vec![css.into()]).await.unwrap()).unwrap()
    }

    pub async fn wait_until(&self, condition: &str) {
        for _ in 0..PATIENCE.as_millis() / 50 {
            if self.script(&format!("return Boolean({condition})")).await == true {
                return;
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        panic!("{condition} never held in {}", self.script("return document.body.innerText").await);
    }

    /// Until nothing more is on its way.
    pub async fn settle(&self) {
        self.wait_until("document.querySelector('h1') && !document.querySelector('.waiting, [aria-busy=true]')").await;
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(SUB_PATH).join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        Command::new(setting("CLAIMBENCH_BIN")).args(arguments).current_dir(self.path("")).output().unwrap()
    }

    pub fn claimbench(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub async fn open(&self, route: &str) {
        self.browser.goto(&format!("{}{SUB_PATH}{route}", self.server.address)).await.unwrap();
    }

    pub async fn find(&self, css: &str) -> Element {
        match self
            .browser
            .wait()
            .at_most(PATIENCE)
            .every(Duration::from_millis(50))
            .for_element(Locator::Css(css))
            .await
        {
            Ok(element) => element,
            Err(error) => panic!("{css}: {error}\n{}", self.script("return document.body.innerText").await),
        }
    }

    pub async fn click(&self, css: &str) {
        self.find(css).await.click().await.unwrap();
    }

    pub async fn select(&self, name: &str, value: &str) {
        self.find(&format!("select[name='{name}']")).await.select_by_value(value).await.unwrap();
    }

    pub async fn choose(&self, input: &str, files: &[&str]) {
        let paths: Vec<String> = files.iter().map(|name| self.path(name).display().to_string()).collect();
        self.find(&format!("input[name='{input}']")).await.send_keys(&paths.join("\n")).await.unwrap();
    }

    pub async fn script(&self, script: &str) -> Value {
        self.browser.execute(script, Vec::new()).await.unwrap()
    }

    pub async fn count(&self, css: &str) -> Value {
        self.script(&format!("return document.querySelectorAll('{css}').length")).await
    }

    async fn in_card(&self, claim: &str, css: &str, then: &str) -> Value {
        self.wait_for_text(claim).await;
        let script = format!(
            "const card = [...document.querySelectorAll('.claim')].find(it => it.querySelector('.text')?.textContent == arguments[0]);\
             return [...card.querySelectorAll(arguments[1])].map(it => it.{then})"
        );
        self.browser.execute(&script, vec![claim.into(), css.into()]).await.unwrap()
    }

    /// The texts of these parts of the card that shows a claim.
    pub async fn card(&self, claim: &str, css: &str) -> Vec<String> {
        serde_json::from_value(self.in_card(claim, css, "textContent").await).unwrap()
    }

    pub async fn click_in_card(&self, claim: &str, css: &str) {
        assert_eq!(self.in_card(claim, css, "click()").await, json!([null]));
    }

    pub async fn wait_for_text(&self, text: &str) {
        let shown = || async { self.script("return document.body.innerText").await };
        for _ in 0..PATIENCE.as_millis() / 50 {
            if shown().await.as_str().unwrap().contains(text) {
                return;
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        panic!("{text:?} never appeared in {}", shown().await);
    }

    pub async fn download(&self, button: &str, file_name: &str) -> String {
        String::from_utf8(self.save(&format!("button[name='{button}']"), file_name).await).unwrap()
    }

    pub async fn save(&self, css: &str, file_name: &str) -> Vec<u8> {
        self.click(css).await;
        let path = self.path("downloads").join(file_name);
        for _ in 0..PATIENCE.as_millis() / 50 {
            if let Some(bytes) = fs::read(&path).ok().filter(|bytes| !bytes.is_empty()) {
                fs::remove_file(path).unwrap();
                return bytes;
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        panic!("{file_name} was not saved");
    }

    /// Waits for the results that `claimbench score` gives for these arguments, and compares every digit.
    pub async fn assert_scores_like(&self, arguments: &[&str]) {
        let printed = self.claimbench(&[&["score", "--json"], arguments].concat());
        let report: Value = serde_json::from_str(&printed).unwrap();
        let mut expected = Vec::new();
        for run in report["runs"].as_array().unwrap() {
            self.wait_for_text(run["signature"].as_str().unwrap()).await;
            self.find(&format!("#results[aria-busy=false] [data-run={}]", run["name"])).await;
            let metrics = run["metrics"].as_object().unwrap().iter();
            expected.extend(metrics.map(|(key, metric)| json!([run["name"], key, metric["value"].to_string()])));
        }
        let cells = "return [...document.querySelectorAll('[data-metric][data-scope=overall]')]\
                     .map(({dataset}) => [dataset.run, dataset.metric, dataset.value])";
        let shown = self.script(cells).await;
        assert!(
            expected.iter().all(|cell| shown.as_array().unwrap().contains(cell)),
            "{shown} lacks some of {expected:?}"
        );
        assert_eq!(self.download("results.json", "results.json").await, printed);
    }

    pub fn requests(&self) -> Vec<String> {
        fs::read_to_string(self.root.path().join(LOG)).unwrap().lines().map(str::to_owned).collect()
    }

    /// The console is empty, and every request only fetched one of the site's files.
    pub async fn end(self) {
        // The worker learns of a cancellation by failing to read a blob, which the browser logs.
        let is_cancellation = |entry: &Value| entry["message"].as_str().unwrap().starts_with("blob:");
        assert_eq!(
            Vec::from_iter(self.console().await.into_iter().filter(|it| !is_cancellation(it))),
            [Value::Null; 0]
        );
        for request in self.requests() {
            assert!(request.starts_with(&format!("GET /{SUB_PATH}")) && !request.contains('?'), "{request}");
        }
        self.browser.close().await.unwrap();
    }
}
