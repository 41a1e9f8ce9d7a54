//! Invented headlines, from which the Ambiguous claims are written. They never become evidence.

use claimbench_core::model::Window;
use serde::Deserialize;
use serde_json::json;

use super::{Event, Item, Task, Tasks, tasks};
use crate::services::models::schema;
use crate::sources::text::plain_text;
use crate::store::Halt;

/// How many each window gets for each set of claims.
pub const PER_SET: usize = 2;

#[derive(Deserialize)]
struct Invented {
    off_topic: Vec<i64>,
    invented: Vec<Decoy>,
}

#[derive(Deserialize)]
struct Decoy {
    beside: usize,
    title: String,
}

/// Each has the time and outlet of a real headline, and no id. With the ids of the headlines that are off topic.
pub async fn invent(
    tasks: &Tasks<'_>,
    event: &Event,
    items: &[&Item],
    sets: usize,
) -> Result<(Vec<Item>, Vec<String>), Halt> {
    let groups = Window::ALL.map(|window| tasks::numbers_of(items, |item| item.window == window));
    let groups = Vec::from_iter(groups.into_iter().filter(|group| !group.is_empty()));
    let (headlines, each) = (tasks::numbered(items), PER_SET * sets.max(2));
    let data = json!({"event": event.title, "headlines": headlines, "groups": groups, "each": each});
    let decoy = schema::object([("beside", json!({"type": "integer"})), ("title", schema::text())]);
    let shape = schema::object([
        ("off_topic", schema::numbers(items.len(), 0..=items.len())),
        ("invented", schema::list_of(decoy, 1..=each * groups.len())),
    ]);
    let accept = |Invented { off_topic, invented }| {
        let off_topic = tasks::cited(&off_topic, items)?;
        let own = Vec::from_iter(items.iter().filter(|item| event.headlines.contains(&item.title)));
        if 2 * own.iter().filter(|item| off_topic.contains(&item.id)).count() > own.len() {
            return Err("\"off_topic\" must list the headlines of other stories, not those of this event".to_owned());
        }
        let decoy = |Decoy { beside, title }| {
            let real = items.get(usize::checked_sub(beside, 1)?).filter(|real| !off_topic.contains(&real.id))?;
            Some(Item { title: plain_text(&title), id: String::new(), ..(*real).clone() })
        };
        let decoys = Vec::from_iter(invented.into_iter().filter_map(decoy).filter(|decoy| !decoy.title.is_empty()));
        if decoys.is_empty() {
            return Err(
                "each invented headline needs a title, and the number of an on-topic one in \"beside\"".to_owned()
            );
        }
        Ok((decoys, off_topic))
    };
    tasks.ask(Task::Decoys, data, shape, accept).await
}

pub fn is_decoy(item: &Item) -> bool {
    item.id.is_empty()
}
