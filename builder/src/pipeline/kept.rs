//! What cost money, a request or a person's time, and so outlives any recipe: models' replies, pages and reviews.

use anyhow::Result;
use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::store::{Store, short_hash};

const SELECT: &str = "SELECT json, hash FROM kept LEFT JOIN kept_hash USING (kind, key) WHERE kind = ?";

type Row = (String, Option<[u8; 16]>);

impl Store {
    pub fn kept<T: DeserializeOwned>(&self, kind: &str, key: &str) -> Result<Option<T>> {
        let found = self.one(&format!("{SELECT} AND key = ?"), [kind, key], |row| row.try_into())?;
        found.map(|row| self.checked(kind, row)).transpose()
    }

    /// In order of key.
    pub fn all_kept<T: DeserializeOwned>(&self, kind: &str) -> Result<Vec<T>> {
        let found = self.all(&format!("{SELECT} ORDER BY key"), [kind], |row| row.try_into())?;
        found.into_iter().map(|row| self.checked(kind, row)).collect()
    }

    /// It is committed at once, so that a killed build never pays for it again.
    pub fn keep(&self, kind: &str, key: &str, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string(value)?;
        self.execute("INSERT OR REPLACE INTO kept VALUES (?, ?, ?)", [kind, key, &json])?;
        self.execute("INSERT OR REPLACE INTO kept_hash VALUES (?, ?, ?)", params![kind, key, short_hash([&json])])?;
        self.commit()
    }

    fn checked<T: DeserializeOwned>(&self, kind: &str, (json, hash): Row) -> Result<T> {
        if hash.is_some_and(|hash| hash != short_hash([&json])) {
            return Err(self.damaged(format!("a stored {kind} has changed")));
        }
        self.parse(&json)
    }
}
