//! A fictional month of news, and scripted replies that take it through the LiveFact stages.
//!
//! Write [`archive`] to a file and [`settings`] to `claimbench.toml`, with a server from `provider(newsroom::reply)`,
//! and run `build livefact --news FILE --period 2025-11`. Each story gives one event and six claims.

use serde_json::{Value, json};

use crate::{Asked, Said, Server, provider_settings};

pub const PERIOD: &str = "2025-11";
pub const RELEASE: &str = "livefact-2025-11";
/// How each invented headline starts.
pub const DECOY: &str = "Fresh word on";
pub const OUTLETS: [&str; 6] = ["courier", "gazette", "herald", "ledger", "tribune", "wire"];

pub struct Story {
    /// T, in November 2025.
    pub day: u32,
    pub place: &'static str,
    pub person: &'static str,
    pub thing: &'static str,
    /// What the place and the person are called in the shifted set.
    pub shifted: [&'static str; 2],
}

/// The last has no headline before its day.
pub const STORIES: [Story; 4] = [
    Story {
        day: 6,
        place: "Veldoria",
        person: "Mara Ostlund",
        thing: "harbour bridge",
        shifted: ["Tarsk", "Teya Quill"],
    },
    Story { day: 13, place: "Quenmark", person: "Ivo Dunmoss", thing: "salt museum", shifted: ["Ombria", "Oren Pike"] },
    Story { day: 20, place: "Brellin", person: "Sela Karrow", thing: "tidal turbine", shifted: ["Yssel", "Una Drell"] },
    Story {
        day: 27,
        place: "Halvessa",
        person: "Noor Tamsk",
        thing: "alpine railway",
        shifted: ["Corvia", "Edda Lune"],
    },
];

impl Story {
    pub fn surname(&self) -> &str {
        self.person.rsplit(' ').next().unwrap()
    }

    /// Each with its distance in days from T.
    pub fn headlines(&self) -> Vec<(i32, String)> {
        let (Self { place, thing, .. }, surname) = (self, self.surname());
        let mut headlines = vec![
            (0, format!("{surname} opens {thing} in {place}")),
            (0, format!("{place}'s {thing} opened by {surname}")),
            (0, format!("Crowds cheer as {surname} opens {place} {thing}")),
            (0, format!("{place} {thing} opens at last, with {surname} present")),
            (0, format!("{} unveils the {thing} of {place}", self.person)),
            (3, format!("{place} {thing} draws 4,000 visitors since {surname} opened it")),
            (4, format!("{place} {thing} shuts again, says {surname}")),
        ];
        headlines.extend((self.day < 27).then(|| (-4, format!("{surname} completes {thing} in {place}"))));
        headlines
    }

    /// Each with its label, and the word of the headline that settles it.
    pub fn claims(&self) -> [(&'static str, &'static str, String); 6] {
        let Self { place, person, thing, .. } = self;
        [
            ("real", "opens", format!("The {thing} in {place} was opened by {person}.")),
            ("real", "4,000", format!("{place}'s {thing} had 4,000 visitors in its first days.")),
            ("fake", "opens", format!("{person} has called off the opening of the {thing} in {place}.")),
            ("fake", "4,000", format!("Fewer than 300 people have come to the {thing} in {place}.")),
            ("ambiguous", "", format!("{} paid for the {thing} in {place} with a loan.", self.surname())),
            ("ambiguous", "", format!("A second {thing} is planned in {place} by {person}.")),
        ]
    }
}

/// JSONL.
pub fn archive() -> String {
    let mut lines = String::new();
    for story in &STORIES {
        for (position, (distance, title)) in story.headlines().into_iter().enumerate() {
            let link = format!("https://{}.example/{}/{position}", OUTLETS[position % OUTLETS.len()], story.day);
            let day = story.day as i32 + distance;
            let date = if day > 30 { format!("2025-12-{:02}", day - 30) } else { format!("2025-11-{day:02}") };
            lines += &format!(
                "{}\n",
                json!({"title": title, "link": link, "pubDate": format!("{date}T1{position}:30:00Z")})
            );
        }
    }
    lines
}

/// With the models `scripted-writer` and `scripted-checker`, which cost nothing. It ends in `[roles]`.
pub fn settings(server: &Server) -> String {
    let model = |name| format!("[models.scripted-{name}]\nprovider = \"openai\"\ninput_price = 0\noutput_price = 0\n");
    let roles = "[roles]\nstrong = \"scripted-writer\"\ncheap = \"scripted-checker\"\n";
    provider_settings(server, "tries = 1") + &model("writer") + &model("checker") + roles
}

/// The story that a question is about.
pub fn story(asked: &Asked) -> Option<&'static Story> {
    let material = asked.data.to_string();
    STORIES.iter().find(|story| material.contains(story.thing))
}

pub fn reply(asked: &Asked) -> Said {
    answer(asked).into()
}

fn entities(story: &Story) -> [Value; 2] {
    [("place", story.place, story.shifted[0]), ("person", story.person, story.shifted[1])].map(
        |(kind, name, new)| json!({"name": name, "kind": kind, "invented": new, "stands_for": "", "other_forms": []}),
    )
}

/// For a script that changes a good reply into a bad one.
pub fn answer(asked: &Asked) -> Value {
    let story = story(asked).unwrap();
    let holding = |word: &str| -> Vec<&Value> {
        let headlines = asked.data["headlines"].as_array().unwrap().iter();
        headlines.filter(|it| it["title"].as_str().unwrap().contains(word)).map(|it| &it["number"]).collect()
    };
    match asked.task.as_str() {
        "livefact/context" => json!({"context": format!("{} is the mayor of {}, a town.", story.person, story.place)}),
        "livefact/context-check" => {
            json!({"reasoning": "Lasting facts.", "hinted": [], "reveals_later_news": false})
        }
        "livefact/decoys" => {
            let decoy = |group: &Value| json!({"beside": group[0], "title": format!("{DECOY} {}", story.thing)});
            let invented = Value::from_iter(asked.data["groups"].as_array().unwrap().iter().map(decoy));
            json!({"off_topic": [], "invented": invented})
        }
        "livefact/claims" => {
            // The builder draws which of a set's two facts is Real, so each offers the same sentences.
            let claims = story.claims();
            let groups = [0, 1].map(|set| {
                let [real, fake, open] = [0, 2, 4].map(|label| &claims[label + set].2);
                let fact = json!({"evidence": holding(claims[set].1), "true": real, "false": fake});
                let open = json!({"evidence": holding(DECOY), "true": open, "false": fake});
                [json!({"facts": [fact, fact]}), json!({"facts": [open]})]
            });
            json!({"groups": groups.concat()})
        }
        "livefact/screen" => {
            let rating = |claim: &Value| json!({"number": claim["number"], "needs_no_news": false, "clashes_with": [], "real": 33, "fake": 33, "ambiguous": 33});
            json!({"claims": Value::from_iter(asked.data["claims"].as_array().unwrap().iter().map(rating))})
        }
        "livefact/blind" => json!({"guess": "Real"}),
        "livefact/verdict" => {
            let (label, word, _) = story.claims().into_iter().find(|(.., text)| text == asked.field("claim")).unwrap();
            let verdict = match (label, holding(word).is_empty()) {
                ("real", false) => "supported",
                ("fake", false) => "refuted",
                _ => "unsettled",
            };
            json!({"reasoning": "By the headlines.", "evidence": holding(word), "verdict": verdict})
        }
        "livefact/names" => json!({"entities": entities(story), "contexts": asked.data["contexts"]}),
        "livefact/leftovers" => {
            let texts = asked.data["texts"].to_string();
            let is_left = |it: &Value| it["name"].as_str().unwrap().split(' ').any(|word| texts.contains(word));
            json!({"real_names": Vec::from_iter(entities(story).into_iter().filter(is_left))})
        }
        other => panic!("the newsroom has no reply to {other:?}"),
    }
}
